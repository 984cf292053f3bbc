/** The browser's storage, which may be full or switched off. */

type Area = "localStorage" | "sessionStorage";

// Several servers may share an origin, each behind its own prefix.
export const key = (name: string) => `transformd:${location.pathname}:${name}`;

export function recall(area: Area, name: string): string | null {
  try {
    return window[area].getItem(key(name));
  } catch {
    return null;
  }
}

export function forget(area: Area, name: string): void {
  if (recall(area, name) !== null) window[area].removeItem(key(name));
}

/** Whether it was kept. If not, the older value is gone too, so that it cannot pass for this one. */
export function keep(area: Area, name: string, value: string): boolean {
  try {
    window[area].removeItem(key(name));
    window[area].setItem(key(name), value);
    return true;
  } catch {
    return false;
  }
}
