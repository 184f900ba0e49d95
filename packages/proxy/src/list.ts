export interface Linked<T> {
  previous: T | undefined;
  next: T | undefined;
}

/** A list whose items carry the links, so adding or removing one allocates nothing. An item is in one list at most. */
export class List<T extends Linked<T>> {
  first: T | undefined;
  #last: T | undefined;
  size = 0;

  /** Adds `item` at the end, or in front of `before`. */
  add(item: T, before?: T): void {
    item.next = before;
    item.previous = before ? before.previous : this.#last;
    if (item.previous) item.previous.next = item;
    else this.first = item;
    if (before) before.previous = item;
    else this.#last = item;
    this.size++;
  }

  remove(item: T): void {
    if (item.previous) item.previous.next = item.next;
    else this.first = item.next;
    if (item.next) item.next.previous = item.previous;
    else this.#last = item.previous;
    item.previous = item.next = undefined;
    this.size--;
  }

  /** A copy, so the caller may change the list while it goes through the result. */
  filter(wanted: (item: T) => boolean): T[] {
    const items: T[] = [];
    for (let item = this.first; item; item = item.next) if (wanted(item)) items.push(item);
    return items;
  }
}
