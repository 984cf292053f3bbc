/** A tiling, dimension by dimension. */

import type { Tiling } from "../api/types";

export interface Axis {
  name: string;
  isReduction: boolean;
  extent: number | null;
  /** Otherwise `extent` is a bound, and a last tile may be partial whatever the figures say. */
  isStatic: boolean;
  size: number | null;
  isTiled: boolean;
  /** The factor of `vscale` that the size is, if it is scalable. */
  scalable: number | null;
  /** null where the IR does not say. */
  tiles: number | null;
  /** The size of the last tile if it is partial, else 0. */
  rest: number;
}

export function axesOf({ iterators, extents, is_static, sizes, loops }: Tiling): Axis[] {
  return iterators.map((iterator, at) => {
    const [extent = null, size = null] = [extents[at], sizes[at]];
    const own = loops.filter(({ dimension }) => dimension === at);
    const isTiled = size !== extent || own.length > 0;
    return {
      name: `d${at}`,
      isReduction: iterator === "reduction",
      extent,
      isStatic: is_static[at] ?? false,
      size,
      isTiled,
      scalable: own.find((loop) => loop.is_scalable)?.step ?? null,
      tiles: !isTiled ? 1 : extent !== null && size ? Math.ceil(extent / size) : null,
      rest: extent && size && extent > size ? extent % size : 0,
    };
  });
}

export function extentText({ extent, isStatic }: Axis): string {
  return extent === null ? "?" : `${isStatic ? "" : "≤"}${extent}`;
}

/** A scalable size is in brackets, as MLIR writes it. */
export function tileText(axes: Axis[]): string {
  return axes.map(({ size, scalable }) => (scalable ? `[${scalable}]` : (size ?? "?"))).join("×");
}

export function mayEndPartial({ isTiled, isStatic, size }: Axis): boolean {
  return isTiled && (!isStatic || size === null) && size !== 1;
}

export function countTiles(axes: Axis[]): { all: number; partial: number } | null {
  if (axes.some(({ tiles }) => tiles === null)) return null;
  const product = (of: (axis: Axis) => number) => axes.reduce((total, axis) => total * of(axis), 1);
  const all = product(({ tiles }) => tiles ?? 1);
  return { all, partial: all - product(({ tiles, rest }) => (tiles ?? 1) - (rest ? 1 : 0)) };
}
