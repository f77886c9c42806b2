import { command } from "../../state/command";
import { unpack } from "../../state/packing";
import { mostErrorsFirst, sortedBy, worstFirst } from "../../state/ranking";
import { type Child, div } from "../../ui/dom";
import { action, heading, type Menu } from "../../ui/popover";
import type { Context } from "../context";

export function orderMenu(store: Context, menu: Menu): Child {
  const item = (label: string, order: () => number[]) =>
    action(menu, label, () => store.set({ labels: order() }));
  const { nameRanks, metrics } = store.scene.value;
  const ranks = unpack(nameRanks);
  const cluster = () =>
    command(store, { ask: "clusters", settings: store.atThreshold() }, ({ order }) =>
      store.set({ labels: [...unpack(order)] }),
    );
  return [
    div(
      "cmw-columns",
      item("Original", () => [...ranks.keys()]),
      item("Reversed", () => store.order.value.toReversed()),
      item("Name", () => sortedBy(store.order.value, (code) => ranks[code])),
      item("Support", () => worstFirst(store, store.metric("support"))),
      item("Errors", () => mostErrorsFirst(store)),
      store.size.value > 2 && action(menu, "Clustered", cluster),
    ),
    heading("Worst first, by"),
    div(
      "cmw-columns",
      metrics
        .filter(({ perClass, better }) => perClass && better)
        .map((metric) => item(metric.title, () => worstFirst(store, metric))),
    ),
  ];
}
