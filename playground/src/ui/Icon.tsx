const PATHS = {
  previous: "M10 3.5 5.5 8l4.5 4.5",
  next: "m6 3.5 4.5 4.5L6 12.5",
  open: "M2 12.5v-9h4l1.5 2H14v7z",
  download: "M8 2.5v7.5M4.5 7 8 10.5 11.5 7M3 13.5h10",
  copy: "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8",
  wrap: "M2 3.5h12M2 8h9.5a2.25 2.25 0 0 1 0 4.5H8m1.5-2-2 2 2 2M2 12.5h3",
  theme: "M8 2a6 6 0 0 0 0 12A6 6 0 0 0 8 2v12M10 3v10M12 4v8",
  good: "m3 8.5 3.5 3.5L13 4.5",
  bad: "m4 4 8 8M12 4l-8 8",
  unsure: "M8 3v6.5M8 12.5v.5",
  waiting: "M8 2.5A5.5 5.5 0 1 1 2.5 8",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: {
  icon: IconName;
  label: string;
  disabled?: boolean;
  "aria-pressed"?: boolean;
  onClick: () => void;
}) {
  const { icon, label, ...rest } = props;
  return (
    <button class="plain" title={label} aria-label={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

export function Pager(props: {
  noun: string;
  at: number;
  length: number;
  onTurn: (to: number) => void;
}) {
  const { noun, at, length, onTurn } = props;
  if (length < 2) return null;
  return (
    <div class="tools">
      <IconButton
        icon="previous"
        label={`Previous ${noun}`}
        disabled={at === 0}
        onClick={() => onTurn(at - 1)}
      />
      {at + 1}/{length}
      <IconButton
        icon="next"
        label={`Next ${noun}`}
        disabled={at === length - 1}
        onClick={() => onTurn(at + 1)}
      />
    </div>
  );
}
