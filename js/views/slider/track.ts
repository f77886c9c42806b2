import { computed } from "@preact/signals-core";
import { clamp, leastBy } from "../../numbers";
import { type Handle, valueAt } from "../../state/handles";
import { type Floats, unpack } from "../../state/packing";
import { endsOf } from "../../state/policy";
import type { Store } from "../../state/store";
import { named } from "../../ui/controls";
import { div, h, redraw, show, span, svg, when } from "../../ui/dom";
import { dragging } from "../../ui/drag";
import * as format from "../../ui/format";
import { isNotebookKey } from "../../ui/keys";
import { linear, logit } from "../../ui/scale";
import { stepOf } from "../../ui/steps";
import type { Slider } from "../../wire";
import type { Context } from "../context";
import { barsOfClass, barsPath } from "./bars";
import { marks, trackWidth } from "./marks";
import { handleName, thresholded } from "./rule";

export function scoreAxis(store: Store) {
  const { opensOn } = store.scene.value.slider as Slider;
  const axes = store.axes.value as Slider["axes"];
  const chosen = store.settings.score_axis.value;
  const wanted = chosen === "auto" ? opensOn : chosen;
  const name = axes[wanted] ? wanted : "linear";
  const { low, high, bars } = axes[name] ?? axes.linear;
  return { name, bars, scale: (name === "logit" ? logit : linear)(low, high) };
}

function sideNames(store: Store): string[] {
  const [{ slider }, positive] = [store.scene.value, thresholded(store)];
  if (positive === null) return ["correct", "wrong"];
  return [
    store.name(positive),
    slider?.negative == null ? "the rest" : store.name(slider.negative),
  ];
}

/** The stop that a key leads to, from a threshold that may be none of them. */
function stepped(thresholds: Floats, now: number, steps: number): number {
  const from =
    steps > 0
      ? thresholds.findLastIndex((each) => each <= now)
      : thresholds.findLastIndex((each) => each < now) + 1;
  return thresholds[clamp(from + steps, 0, thresholds.length - 1)];
}

function thumb(store: Context, handle: () => Handle, position: () => string): HTMLElement {
  const value = (own = handle()) => valueAt(store.frame.value.policy, own);
  const range = () => {
    const { thresholds } = store.stops.value;
    const ends = [thresholds[0], thresholds.at(-1) as number];
    if (!store.isBand.value) return ends;
    return handle() === "low" ? [ends[0], value("high")] : [value("low"), ends[1]];
  };
  const onkeydown = (event: KeyboardEvent) => {
    const { thresholds } = store.stops.value;
    const steps = stepOf(event, thresholds.length);
    if (!steps || isNotebookKey(event)) return;
    event.preventDefault();
    const [least, most] = range();
    store.setThreshold(clamp(stepped(thresholds, value(), steps), least, most), handle());
  };
  const finite = (each: number) => clamp(each, -Number.MAX_VALUE, Number.MAX_VALUE);
  return h("div", {
    class: "cmw-thumb",
    role: "slider",
    tabindex: 0,
    "aria-label": () => handleName(store, handle()),
    "aria-valuemin": () => finite(range()[0]),
    "aria-valuemax": () => finite(range()[1]),
    "aria-valuenow": () => finite(value()),
    "aria-valuetext": () => format.threshold(value()),
    style: () => `left:${position()}`,
    onkeydown,
  });
}

/** The score histogram, which is also the slider. */
export function track(store: Context): HTMLElement {
  const axis = computed(() => scoreAxis(store));
  const positions = computed(() => store.stops.value.thresholds.map(axis.value.scale.position));
  const main = (): Handle => store.handledClass.value ?? "high";
  const lower = (): Handle => (store.isBand.value ? "low" : main());
  const place = (handle: Handle) =>
    axis.value.scale.position(valueAt(store.frame.value.policy, handle));
  const [low, high] = [lower, main].map((handle) => () => `${place(handle()) * 100}%`);

  let held: Handle = "high";
  let last = Number.NaN;
  const placeOf = ({ clientX }: PointerEvent) => {
    const { left, width } = area.getBoundingClientRect();
    return (clientX - left) / width;
  };
  const follow = (event: PointerEvent) => {
    if (!area.isConnected) return;
    const [at, all] = [placeOf(event), positions.value];
    // The ends are where everything passes and where nothing does, however far off those are.
    const stop =
      at <= 0 ? 0 : at >= 1 ? all.length - 1 : leastBy(all, (each) => Math.abs(each - at));
    const threshold = store.stops.value.thresholds[stop];
    if (threshold !== last) store.setThreshold(threshold, held);
    last = threshold;
  };
  const onpointerdown = dragging({
    start(event) {
      event.preventDefault();
      held = placeOf(event) < (place(lower()) + place(main())) / 2 ? lower() : main();
      last = valueAt(store.policy.value, held);
      store.grabThreshold(held);
      const thumbs = [...area.querySelectorAll<HTMLElement>(".cmw-thumb")];
      thumbs
        .at(held === "low" ? 0 : -1)
        ?.focus({ preventScroll: true, focusVisible: false } as FocusOptions);
      if (!thumbs.includes(event.target as HTMLElement)) follow(event);
    },
    move: follow,
    end: (_, outcome) => store.releaseThreshold(outcome === "cancel"),
  });
  const paths = computed(() => {
    const [code, all] = [store.handledClass.value, unpack(axis.value.bars)];
    const halves = [all.subarray(0, all.length / 2), all.subarray(all.length / 2)];
    const sides = code === null ? halves : barsOfClass(store, code, positions.value);
    return sides.map((bars, side) => barsPath(bars, 2 * side - 1));
  });
  // The same bars for each stretch, clipped to it, so that a drag only moves a clip.
  const layer = (stretch: string, from: () => string, to: () => string) =>
    redraw(
      svg("svg", {
        class: `cmw-bars cmw-${stretch}`,
        viewBox: "0 -50 100 100",
        preserveAspectRatio: "none",
        style: () => `clip-path:inset(0 calc(100% - ${to()}) 0 ${from()})`,
        "aria-hidden": true,
      }),
      () => paths.value.map((d) => svg("path", { d })),
    );
  const pins = () => {
    const pin = store.settings.pinned_threshold.value;
    return (
      pin !== null &&
      [...new Set(endsOf(pin))].map((end) => h("div", { class: "cmw-pin", style: at(end) }))
    );
  };
  const at = (value: number) => `left:${axis.value.scale.position(value) * 100}%`;
  const area = h(
    "div",
    { class: "cmw-track", "data-rule": () => store.scene.value.slider?.rule, onpointerdown },
    layer("below", () => "0%", low),
    layer("above", high, () => "100%"),
    show(pins),
    when(
      () => store.isBand.value,
      () => [layer("between", low, high), thumb(store, lower, low)],
    ),
    thumb(store, main, high),
  );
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
