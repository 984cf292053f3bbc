/** An iteration space of up to three dimensions, drawn as a box that is cut into its tiles. */

import { extentText, mayEndPartial, type Axis } from "../trace/axes";

const [LONGEST, SHORTEST, SLANT] = [160, 48, 0.3];
const LARGEST_SCALE = 1.15; // or the labels outgrow the page's text
const [NARROWEST_TILE, MOST_CUTS] = [4, 22];

/** A stretch of one axis, in pixels. */
interface Band {
  from: number;
  to: number;
  kind: "whole" | "partial" | "elided";
}

type Project = (u: number, v: number) => [number, number];

export function Space({ axes, label }: { axes: Axis[]; label: string }) {
  const drawn = [
    ...axes.filter((axis) => axis.isTiled),
    ...axes.filter((axis) => !axis.isTiled && axis.extent !== 1),
  ].slice(0, 3);
  const inOrder = axes.filter((axis) => drawn.includes(axis));
  const [down, across, deep] = inOrder.length === 1 ? [undefined, ...inOrder] : inOrder;
  const largest = Math.max(1, ...drawn.map(({ extent }) => extent ?? 0));
  const lengthOf = (axis?: Axis) =>
    axis ? Math.max(SHORTEST, (LONGEST * (axis.extent ?? largest)) / largest) : 24;
  const [height, width, depth] = [lengthOf(down), lengthOf(across), deep ? lengthOf(deep) : 0];
  const [rows, columns, layers] = [bands(down, height), bands(across, width), bands(deep, depth)];
  const shift = depth * SLANT;
  const hint = (axis: Axis) => `${axis.name}: ${extentText(axis)}`;
  const boxHeight = height + shift + 26;
  const fontSize = Math.max(11, boxHeight / 15); // a tall box is scaled down to fit
  const boxWidth =
    width + 28 + (deep ? Math.max(shift, shift / 2 + hint(deep).length * fontSize * 0.6) : 0);
  return (
    <svg
      class="space"
      role="img"
      aria-label={label}
      viewBox={`-20 ${-shift - 6} ${boxWidth} ${boxHeight}`}
      style={{
        fontSize: `${fontSize}px`,
        maxWidth: `${boxWidth * LARGEST_SCALE}px`,
        maxHeight: `${boxHeight * LARGEST_SCALE}px`,
      }}
    >
      <pattern
        id="hatch"
        width={4}
        height={4}
        patternUnits="userSpaceOnUse"
        patternTransform="rotate(45)"
      >
        <rect width={4} height={4} />
        <path d="M1 0v4" />
      </pattern>
      {deep && (
        <>
          <Face
            name="top"
            us={columns}
            vs={layers}
            project={(u, v) => [u + v * SLANT, -v * SLANT]}
            isPartial={false}
            isFirst
          />
          <Face
            name="side"
            us={layers}
            vs={rows}
            project={(u, v) => [width + u * SLANT, v - u * SLANT]}
            isPartial={columns.at(-1)?.kind === "partial"}
            isFirst={columns.length === 1}
          />
          <text x={width + shift / 2 + 7} y={height - shift / 2 + fontSize}>
            {hint(deep)}
          </text>
        </>
      )}
      <Face
        name="front"
        us={columns}
        vs={rows}
        project={(u, v) => [u, v]}
        isPartial={false}
        isFirst
      />
      {down && (
        <text class="middle" transform={`translate(-7 ${height / 2}) rotate(-90)`}>
          {hint(down)}
        </text>
      )}
      {across && (
        <text class="middle" x={width / 2} y={height + 3 + fontSize}>
          {hint(across)}
        </text>
      )}
    </svg>
  );
}

interface FaceProps {
  name: string;
  us: Band[];
  vs: Band[];
  project: Project;
  /** Whether the tiles on this face are partial in the dimension that it hides. */
  isPartial: boolean;
  /** Whether its first cell shows the first tile. */
  isFirst: boolean;
}

function Face({ name, us, vs, project, isPartial, isFirst }: FaceProps) {
  const cells = us.flatMap((u, i) =>
    vs.map((v, j) => {
      const corners = [
        project(u.from, v.from),
        project(u.to, v.from),
        project(u.to, v.to),
        project(u.from, v.to),
      ];
      const kinds = [u.kind, v.kind];
      const kind =
        isPartial || kinds.includes("partial")
          ? "partial"
          : kinds.includes("elided")
            ? "elided"
            : isFirst && i + j === 0
              ? "first"
              : "whole";
      return <polygon class={kind} points={corners.join(" ")} />;
    }),
  );
  return <g class={name}>{cells}</g>;
}

/** Where there are too many tiles to draw, or an unknown number, one band stands for the middle. */
function bands(axis: Axis | undefined, length: number): Band[] {
  const { tiles = 1, rest = 0, size = 1 } = axis ?? {};
  const fits = tiles !== null && tiles <= Math.min(MOST_CUTS, length / NARROWEST_TILE);
  const whole = (count: number) => Array.from({ length: count }, () => ["whole", 1] as const);

  const last =
    rest || (axis && mayEndPartial(axis))
      ? (["partial", rest ? Math.max(rest / (size ?? 1), 0.25) : 1] as const)
      : (["whole", 1] as const);
  const parts = fits
    ? [...whole(Math.max(tiles - 1, 0)), last]
    : [...whole(3), ["elided", 6] as const, last];
  const unit = length / parts.reduce((total, [, weight]) => total + weight, 0);
  let to = 0;
  return parts.map(([kind, weight]) => ({ kind, from: to, to: (to += weight * unit) }));
}
