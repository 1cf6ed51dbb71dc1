// A browser may refuse storage, as in an embedded page or when it is full.

/** Each copy of the site on one host has its own keys. */
export const keyOf = (name: string): string =>
  `adrepl ${new URL(document.documentElement.dataset.root ?? ".", location.href).pathname} ${name}`;

export function recall(name: string): string | null {
  try {
    return localStorage.getItem(keyOf(name));
  } catch {
    return null;
  }
}

/** Reports whether the value was stored. */
export function remember(name: string, value: string): boolean {
  try {
    localStorage.setItem(keyOf(name), value);
    return true;
  } catch {
    return false;
  }
}
