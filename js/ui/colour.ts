type Rgb = number[];

export interface Palette {
  isDark: boolean;
  /** From faint to full, for correct, wrong and neither. */
  ramps: [Rgb, Rgb][];
  empty: string;
  paper: string;
  ink: string;
  muted: string;
}

// biome-ignore format: a ramp reads best on one line
export const LIGHT: Palette = {
  isDark: false,
  ramps: [
    [[226, 236, 250], [33, 92, 186]],
    [[253, 240, 229], [228, 126, 42]],
    [[236, 238, 242], [148, 158, 174]],
  ],
  empty: "#f6f7f9",
  paper: "#ffffff",
  ink: "#1c2330",
  muted: "#5b6678",
};

// biome-ignore format: a ramp reads best on one line
export const DARK: Palette = {
  isDark: true,
  ramps: [
    [[33, 46, 70], [52, 112, 208]],
    [[56, 43, 34], [232, 134, 52]],
    [[44, 49, 59], [100, 110, 128]],
  ],
  empty: "#1f232b",
  paper: "#171a20",
  ink: "#e6e9ef",
  muted: "#a0aaba",
};

export function shade({ ramps }: Palette, kind: number, strength: number): Rgb {
  const [faint, full] = ramps[kind];
  return faint.map((level, channel) => Math.round(level + (full[channel] - level) * strength));
}

export const css = (colour: Rgb) => `rgb(${colour})`;

function luminance(colour: Rgb): number {
  const [red, green, blue] = colour.map((level) =>
    level <= 10 ? level / 3294.6 : ((level / 255 + 0.055) / 1.055) ** 2.4,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

const INK = luminance([28, 35, 48]);

/** Ink where it meets WCAG AA, and else whichever of white and black does. */
export function textOn(background: Rgb): string {
  const level = luminance(background) + 0.05;
  if (level / (INK + 0.05) >= 4.5) return LIGHT.ink;
  return 1.05 / level >= 4.5 ? "#fff" : "#000";
}
