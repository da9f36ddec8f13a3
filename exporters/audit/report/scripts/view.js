// The reader's view lives in the URL, as `#section?list.setting=value`, so that it can be linked.

const view = {
  read(hash = location.hash) {
    const [, anchor, query] = hash.match(/^#?([^?]*)\??(.*)$/);
    return { anchor, parameters: new URLSearchParams(query) };
  },

  hashOf(anchor, parameters) {
    const query = parameters.toString();
    return `#${anchor}${query && "?"}${query}`;
  },

  /** The settings of one list. */
  of(list) {
    const own = [...this.read().parameters].filter(([name]) => name.startsWith(`${list}.`));
    return Object.fromEntries(own.map(([name, value]) => [name.slice(list.length + 1), value]));
  },

  /** Records one list's settings. `isStep` lets the Back button undo the change. */
  save(list, values, isStep = false) {
    const parameters = this.without([list]);
    for (const [name, value] of Object.entries(values)) {
      if (value) parameters.set(`${list}.${name}`, value);
    }
    try {
      history[isStep ? "pushState" : "replaceState"](null, "", this.hashOf(list, parameters));
    } catch {
      // Safari limits how often the URL may change, and mail viewers may forbid it.
    }
  },

  /** Where a link leads: it shows its list just as it says, and leaves the others alone. */
  following(hash) {
    const { anchor, parameters } = this.read(hash);
    const kept = this.without([anchor]);
    return this.hashOf(anchor, new URLSearchParams([...kept, ...parameters]));
  },

  without(lists) {
    return new URLSearchParams(
      [...this.read().parameters].filter(([name]) => !lists.includes(name.split(".")[0])),
    );
  },
};
