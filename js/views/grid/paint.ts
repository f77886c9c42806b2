import { CORRECT, type Sheet, WRONG } from "../../state/sheet";
import type { Store } from "../../state/store";
import { shade } from "../../ui/colour";
import * as format from "../../ui/format";
import { type Look, layoutOf, painter } from "./cell";

interface View {
  x: number;
  y: number;
  pitch: number;
}

// Below this many pixels a cell is a dot, and the largest errors get a larger one.
const SMALLEST_CELL = 4;
const LEVELS = 63;

/** Draws the cells that a square canvas of `side` pixels looks out on. */
export function paintCanvas(
  canvas: HTMLCanvasElement,
  store: Store,
  look: Look,
  side: number,
  view: View,
  ratio = devicePixelRatio,
) {
  const pixels = Math.round(side * ratio);
  if (canvas.width !== pixels || canvas.height !== pixels) canvas.width = canvas.height = pixels;
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.resetTransform();
  context.clearRect(0, 0, pixels, pixels);
  if (view.pitch < SMALLEST_CELL)
    paintDots(
      context,
      store,
      look,
      pixels,
      { ...view, pitch: view.pitch * ratio },
      side > 150 ? ratio : 0,
    );
  context.scale(ratio, ratio);
  if (view.pitch >= SMALLEST_CELL) paintCells(context, store, look, side, view);
}

/** A number with fewer digits, for a cell too small for them all. */
function brief({ normalize, before }: Sheet, value: number): string {
  const write = normalize ? format.briefPercent : format.briefCount;
  return before ? format.change(value, write) : write(value);
}

function paintCells(
  context: CanvasRenderingContext2D,
  store: Store,
  look: Look,
  side: number,
  { x, y, pitch }: View,
) {
  const sheet = store.sheet.value;
  const { rows, columns } = sheet.now.cells;
  const [down, across] = layoutOf(store).turn(rows, columns);
  const paint = painter(store, look);
  const gap = pitch >= 10 ? 1 : 0;
  context.fillStyle = look.palette.paper;
  for (let line = 0; gap && line <= side / pitch + 1; line++) {
    context.fillRect((line - (x % 1)) * pitch - gap, 0, gap, side);
    context.fillRect(0, (line - (y % 1)) * pitch - gap, side, gap);
  }
  const fontSize = Math.min(12, Math.max(pitch * 0.4, Math.min(9, pitch * 0.45)));
  Object.assign(context, {
    font: `${fontSize}px ${format.FONT}`,
    textAlign: "center",
    textBaseline: "middle",
  });
  for (let place = 0; place < rows.length; place++) {
    const [left, top] = [(across[place] - x) * pitch, (down[place] - y) * pitch];
    if (left < -pitch || top < -pitch || left > side || top > side) continue;
    const { text, background, colour, isBlank } = paint(rows[place], columns[place], place);
    if (isBlank) continue;
    context.fillStyle = background;
    context.fillRect(left, top, pitch - gap, pitch - gap);
    if (fontSize < 8) continue;
    const room = pitch - gap - 2;
    // Shares are shortened all alike.
    const fits =
      (sheet.normalize ? Math.max(5, text.length) : text.length) * fontSize * 0.52 <= room;
    const value = sheet.value(rows[place], columns[place], place);
    context.fillStyle = colour;
    context.fillText(fits ? text : brief(sheet, value), left + 1 + room / 2, top + pitch / 2, room);
  }
}

/** Where cells share a pixel the diagonal wins, and then the strongest error, which is drawn larger. */
function paintDots(
  context: CanvasRenderingContext2D,
  store: Store,
  { palette, emphasis }: Look,
  pixels: number,
  { x, y, pitch }: View,
  markScale: number,
) {
  const { now, kinds, strengths } = store.sheet.value;
  const { rows, columns, lines } = now.cells;
  const [down, across] = layoutOf(store).turn(rows, columns);
  // Faint cells are lifted, since a pale dot cannot be seen at all.
  const lift = pitch < 2 * markScale ? 0.22 : 0.06;
  const colours = new Uint32Array(3 * (LEVELS + 1)).map((_, index) => {
    const [red, green, blue] = shade(
      palette,
      Math.floor(index / (LEVELS + 1)),
      lift + ((1 - lift) * (index % (LEVELS + 1))) / LEVELS,
    );
    return 0xff000000 | (blue << 16) | (green << 8) | red;
  });
  const image = context.createImageData(pixels, pixels);
  const [painted, depth] = [new Uint32Array(image.data.buffer), new Uint8Array(pixels * pixels)];
  const size = Math.max(1, Math.round(pitch));
  for (let place = 0; place < rows.length; place++) {
    const strength = strengths[place];
    const level = Math.ceil(strength * LEVELS);
    // Beside the diagonal, errors that can be seen as they are would only bury it.
    const isBeside =
      pitch >= 1.5 * markScale && Math.abs(down[place] - across[place]) * pitch < 12 * markScale;
    const isLarge = kinds[place] === WRONG && strength > 0.6 && !isBeside;
    const isDiagonal = now.cells.kinds[place] === CORRECT;
    const least = isLarge ? 1 + strength * 3.6 : kinds[place] === WRONG && strength < 0.23 ? 1 : 2;
    // The diagonal is a little wider than its cells, so that it reads as one line.
    const reach = Math.max(
      size + (isDiagonal ? Math.round(markScale) : 0),
      Math.round(markScale * least),
    );
    const left = Math.round((across[place] + 0.5 - x) * pitch - reach / 2);
    const top = Math.round((down[place] + 0.5 - y) * pitch - reach / 2);
    if (!level || left <= -reach || top <= -reach || left >= pixels || top >= pixels) continue;
    if (emphasis && !emphasis([lines.actual[rows[place]], lines.predicted[columns[place]]]))
      continue;
    const rank = level + LEVELS * (isDiagonal ? 2 : Number(isLarge));
    for (let row = Math.max(0, top); row < Math.min(pixels, top + reach); row++) {
      for (let column = Math.max(0, left); column < Math.min(pixels, left + reach); column++) {
        const pixel = row * pixels + column;
        if (rank <= depth[pixel]) continue;
        depth[pixel] = rank;
        painted[pixel] = colours[kinds[place] * (LEVELS + 1) + level];
      }
    }
  }
  context.putImageData(image, 0, 0);
}
