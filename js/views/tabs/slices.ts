import { computed, signal } from "@preact/signals-core";
import { range } from "../../numbers";
import { put, watch } from "../../scope";
import { sortedBy } from "../../state/ranking";
import { remote } from "../../state/remote";
import { isSame } from "../../state/same";
import { answered, button, named, pager, scrolling, select, sortHeader } from "../../ui/controls";
import { type Child, div, h, show, span } from "../../ui/dom";
import * as format from "../../ui/format";
import type { Num, SliceTable } from "../../wire";
import type { Context } from "../context";

const PAGE = 12;
const rate = (value: Num) => format.rate(Number(value));

export function slicesTab(store: Context): Child {
  const { slice_by, selected_class, selected_slice } = store.settings;
  const code = computed(() => selected_class.value ?? store.scene.value.positive);
  const chosen = signal("");
  const choices = computed(() =>
    store.scene.value.metrics.filter(
      ({ better, isAmount, perClass }) => better && !isAmount && (code.value !== null || !perClass),
    ),
  );
  const metrics = computed(() => {
    const usual =
      code.value === null ? ["accuracy", "macro_f1"] : ["recall", "precision", "accuracy"];
    return [
      ...new Set([
        ...choices.value.filter(({ name }) => name === chosen.value).map(({ name }) => name),
        ...usual,
      ]),
    ];
  });
  const slices = remote(store.link, () =>
    slice_by.value === null
      ? null
      : {
          ask: "slices",
          settings: store.atThreshold(),
          with: { column: slice_by.value, metrics: metrics.value, code: code.value },
        },
  );
  const [sort, page] = [signal<[key: string, sign: number]>(["", 1]), signal(0)];
  watch(() => {
    void [slice_by.value, sort.value];
    page.value = 0;
  });

  const table = (answer: SliceTable) => {
    const [first] = answer.columns;
    const keys: Record<string, Num[]> = {
      name: answer.places,
      size: answer.sizes,
      gap: first.gaps,
      ...Object.fromEntries(answer.columns.map(({ metric, values }) => [metric, values])),
    };
    const [key, sign] = sort.value;
    const rows = sortedBy(
      range(answer.names.length),
      (row) => sign * Number(keys[key]?.[row] ?? row),
    );
    const start = PAGE * Math.min(page.value, Math.ceil(rows.length / PAGE) - 1);
    const header = (title: string, own: string) =>
      sortHeader(title, own, own === key ? sign : 0, () =>
        put(sort, own !== key ? [own, 1] : sign > 0 ? [own, -1] : ["", 1]),
      );
    const isLower = store.metric(first.metric).better === "lower";
    const row = (place: number) => {
      const slice: [number, number] = [slice_by.peek() as number, answer.places[place]];
      const isOn = () => isSame(selected_slice.value, slice);
      // Coloured only where the interval leaves the whole behind.
      const side =
        Number(first.low[place] > first.whole[0]) - Number(first.high[place] < first.whole[0]);
      return h(
        "tr",
        { "data-selected": isOn },
        h(
          "th",
          { scope: "row" },
          button(
            named(answer.names[place]),
            () => slices.isCurrent.value && store.set({ selected_slice: isOn() ? null : slice }),
            { class: "cmw-link cmw-clip", "aria-pressed": isOn, "data-key": `slice-${slice[1]}` },
          ),
        ),
        h("td", {}, format.count(answer.sizes[place])),
        answer.columns.map(({ values, low, high }, column) => [
          h(
            "td",
            {},
            rate(values[place]),
            span(
              "cmw-aside",
              !Number.isNaN(Number(values[place])) && `${rate(low[place])}–${rate(high[place])}`,
            ),
          ),
          column === 0 &&
            h(
              "td",
              { "data-tone": side !== 0 && (side < 0 === isLower ? "better" : "worse") },
              format.change(Number(first.gaps[place]), format.rate),
              side !== 0 && " ●",
            ),
        ]),
      );
    };
    const footer = (title: string, text: (column: SliceTable["columns"][number]) => string) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, title),
        h("td"),
        answer.columns.map((column, place) => [h("td", {}, text(column)), place === 0 && h("td")]),
      );
    return [
      scrolling(
        "Slices",
        h(
          "table",
          {},
          h(
            "thead",
            {},
            h(
              "tr",
              {},
              header("Slice", "name"),
              header("Rows", "size"),
              answer.columns.map(({ metric }, place) => [
                header(store.metric(metric).title, metric),
                place === 0 && header("Gap to all", "gap"),
              ]),
            ),
          ),
          h("tbody", {}, rows.slice(start, start + PAGE).map(row)),
          h(
            "tfoot",
            {},
            footer("All rows", ({ whole }) => rate(whole[0])),
            footer("Mean ± SD of slices", ({ spread }) => spread.map(rate).join(" ± ")),
          ),
        ),
      ),
      div(
        "cmw-line",
        span(
          "cmw-note cmw-grow",
          answer.count > rows.length &&
            `The worst ${rows.length} of ${format.count(answer.count)}. `,
          !key && "Worst first, allowing for size. ",
          "● marks a gap that is larger than its 95% interval. Click a slice to filter by it.",
        ),
        pager(start, PAGE, rows.length, page),
      ),
    ];
  };
  const controls = () => [
    select<number | null>(
      "Slice by",
      [[null, "Choose a column"], ...store.scene.value.columns.entries()],
      slice_by.value,
      (column) => store.set({ slice_by: column }),
    ),
    slice_by.value === null && span("cmw-note", "to see for which rows the model does worse."),
    slice_by.value !== null && [
      span("cmw-note", "ranked by"),
      select(
        "Rank slices by",
        choices.value.map(({ name, title }) => [name, title]),
        metrics.value[0],
        (name) => put(chosen, name),
      ),
      code.value !== null && span("cmw-note cmw-clip", "of ", named(store.name(code.value))),
    ],
  ];
  return [
    div("cmw-line", show(controls)),
    answered(
      slices,
      show(() => slices.answer.value && table(slices.answer.value)),
    ),
  ];
}
