import { computed } from "@preact/signals-core";
import { clamp, leastBy } from "../../numbers";
import { unpack } from "../../state/packing";
import type { Store } from "../../state/store";
import { named } from "../../ui/controls";
import { div, h, redraw, span, svg } from "../../ui/dom";
import { dragging } from "../../ui/drag";
import * as format from "../../ui/format";
import { isNotebookKey } from "../../ui/keys";
import { linear, logit } from "../../ui/scale";
import { stepOf } from "../../ui/steps";
import type { Slider } from "../../wire";
import type { Context } from "../context";
import { marks, trackWidth } from "./marks";
import { thresholded } from "./rule";

export function scoreAxis(store: Store) {
  const { opensOn } = store.scene.value.slider as Slider;
  const axes = store.axes.value as Slider["axes"];
  const chosen = store.settings.score_axis.value;
  const wanted = chosen === "auto" ? opensOn : chosen;
  const name = axes[wanted] ? wanted : "linear";
  const { low, high, bars } = axes[name] ?? axes.linear;
  return { name, bars, scale: (name === "logit" ? logit : linear)(low, high) };
}

/** Each side has its own height, on a root scale, so that a rare class and its tail both show. */
function barsPath(bars: ArrayLike<number>, sign: number): string {
  const tallest = Math.max(...Array.from(bars));
  const bar = (amount: number, place: number) =>
    amount > 0
      ? `M${place + 0.09},${sign * 1.2}h.82v${sign * Math.max(1.6, 48 * Math.sqrt(amount / tallest))}h-.82`
      : "";
  return Array.from(bars, bar).join("");
}

function sideNames(store: Store): string[] {
  const [{ slider }, positive] = [store.scene.value, thresholded(store)];
  if (positive === null) return ["correct", "wrong"];
  return [
    store.name(positive),
    slider?.negative == null ? "the rest" : store.name(slider.negative),
  ];
}

/** The score histogram, which is also the slider. */
export function track(store: Context): HTMLElement {
  const axis = computed(() => scoreAxis(store));
  const positions = computed(() => store.stops.value.thresholds.map(axis.value.scale.position));
  const position = () => `${axis.value.scale.position(store.frame.value.threshold) * 100}%`;

  const follow = ({ clientX }: PointerEvent) => {
    if (!area.isConnected) return;
    const { left, width } = area.getBoundingClientRect();
    const [at, all] = [(clientX - left) / width, positions.value];
    // The ends are where everything passes and where nothing does, however far off those are.
    const stop =
      at <= 0 ? 0 : at >= 1 ? all.length - 1 : leastBy(all, (each) => Math.abs(each - at));
    const threshold = store.stops.value.thresholds[stop];
    if (threshold !== store.settings.threshold.value) store.setThreshold(threshold);
  };
  const onpointerdown = dragging({
    start(event) {
      event.preventDefault();
      store.grabThreshold();
      thumb.focus({ preventScroll: true, focusVisible: false } as FocusOptions);
      if (event.target !== thumb) follow(event);
    },
    move: follow,
    end: (_, outcome) => store.releaseThreshold(outcome === "cancel"),
  });
  const onkeydown = (event: KeyboardEvent) => {
    const { thresholds } = store.stops.value;
    const steps = stepOf(event, thresholds.length);
    if (!steps || isNotebookKey(event)) return;
    event.preventDefault();
    const now = store.frame.value.threshold;
    const from =
      steps > 0
        ? thresholds.findLastIndex((each) => each <= now)
        : thresholds.findLastIndex((each) => each < now) + 1;
    store.setThreshold(thresholds[clamp(from + steps, 0, thresholds.length - 1)]);
  };
  const finite = (value: number) => clamp(value, -Number.MAX_VALUE, Number.MAX_VALUE);
  const thumb = h("div", {
    class: "cmw-thumb",
    role: "slider",
    tabindex: 0,
    "aria-label": "Threshold",
    "aria-valuemin": () => finite(store.stops.value.thresholds[0]),
    "aria-valuemax": () => finite(store.stops.value.thresholds.at(-1) as number),
    "aria-valuenow": () => finite(store.frame.value.threshold),
    "aria-valuetext": () => format.threshold(store.frame.value.threshold),
    style: () => `left:${position()}`,
    onkeydown,
  });
  // The same bars twice, each clipped to its side of the thumb, so that a drag only moves a clip.
  const layer = (side: string, clip: () => string) =>
    redraw(
      svg("svg", {
        class: `cmw-bars cmw-${side}`,
        viewBox: "0 -50 100 100",
        preserveAspectRatio: "none",
        style: clip,
        "aria-hidden": true,
      }),
      () => {
        const bars = unpack(axis.value.bars);
        const half = bars.length / 2;
        return [barsPath(bars.subarray(0, half), -1), barsPath(bars.subarray(half), 1)].map((d) =>
          svg("path", { d }),
        );
      },
    );
  const area = h(
    "div",
    { class: "cmw-track", "data-rule": () => store.scene.value.slider?.rule, onpointerdown },
    layer("below", () => `clip-path:inset(0 calc(100% - ${position()}) 0 0)`),
    layer("above", () => `clip-path:inset(0 0 0 ${position()})`),
    h("div", {
      class: "cmw-pin",
      hidden: () => store.settings.pinned_threshold.value === null,
      style: () =>
        `left:${axis.value.scale.position(Number(store.settings.pinned_threshold.value)) * 100}%`,
    }),
    thumb,
  );
  const at = (value: number) => `left:${axis.value.scale.position(value) * 100}%`;
  return div(
    "cmw-histogram",
    redraw(div("cmw-sides cmw-note"), () =>
      sideNames(store).map((name) => span("cmw-clip", named(name))),
    ),
    div(
      "",
      marks(store, (threshold) => axis.value.scale.position(threshold)),
      area,
      redraw(div("cmw-ticks cmw-note"), () =>
        axis.value.scale
          .ticks(Math.floor(trackWidth(store) / 62))
          .map(([value, label]) => h("span", { style: at(value) }, label)),
      ),
    ),
  );
}
