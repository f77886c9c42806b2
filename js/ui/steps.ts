/** How far a key moves along a run of `length` values, as on a slider. Zero for any other key. */
export function stepOf({ key, shiftKey }: KeyboardEvent, length: number): number {
  const leap = Math.ceil(length / 20);
  const steps: Record<string, number> = {
    ArrowRight: 1,
    ArrowUp: 1,
    ArrowLeft: -1,
    ArrowDown: -1,
    PageUp: leap,
    PageDown: -leap,
    End: length,
    Home: -length,
  };
  return (steps[key] ?? 0) * (shiftKey ? leap : 1);
}
