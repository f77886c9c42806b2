import { inflateSync } from "fflate";
import type { Num, Packed } from "../wire";

export type Floats = Float32Array | Float64Array;

function inflated(base64: string): ArrayBuffer {
  const binary = atob(base64);
  const deflated = new Uint8Array(binary.length);
  for (let place = 0; place < binary.length; place++) deflated[place] = binary.charCodeAt(place);
  return inflateSync(deflated).slice().buffer;
}

export const unpack = (packed: Packed): Floats =>
  new (packed[0] === "4" ? Float32Array : Float64Array)(inflated(packed.slice(1)));

export const toWire = (value: number): Num => (Number.isFinite(value) ? value : String(value));
