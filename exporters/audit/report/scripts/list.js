// A complete list as a table that can be searched, filtered, sorted, paged, copied and saved.

const PRINTED_ROWS = 500;
const compareText = new Intl.Collator("en", { numeric: true }).compare;
const lists = new Map();
const idOf = (row) => `${pathOf(row.page)} ${row.keys[0] ?? ""}`;

/**
 * A row has `page` and `keys`, and may have `title`, `message` and `player`; these are searched.
 * A column has `label` and `text(row)`. It is shown if it has `cell(row)`, and sorts by `rank(row)`
 * or else by its text. A filter has `name`, `label`, `valuesOf(row)` and `labelOf(value)`.
 */
class List {
  constructor({
    id,
    noun,
    rows,
    columns,
    filters = [],
    pageSize = 20,
    sort = "",
    decorate,
    extras = [],
  }) {
    Object.assign(this, { id, noun, rows, columns, pageSize, decorate, defaultSort: sort });
    this.shownColumns = columns.filter((column) => column.cell);
    this.filters = filters.map((filter) => ({ ...filter, select: this.selectFor(filter) }));
    this.build(extras);
    lists.set(id, this);
    this.restore();
  }

  /** Shows what the URL asks for. */
  restore() {
    this.state = view.of(this.id);
    this.input.value = this.state.search ?? "";
    for (const { name, select } of this.filters) {
      select.value = this.state[name] ?? "";
      // A link from an older report may name a value that this one lacks.
      if (select.selectedIndex < 0) select.value = this.state[name] = "";
    }
    this.isTyping = false;
    this.update();
    const place = this.state.open ? this.matches.findIndex((row) => idOf(row) === this.state.open) : -1;
    if (place >= 0) {
      this.state.page = 1 + Math.floor(place / this.pageSize);
      this.update();
    }
  }

  /** A search is one step for the Back button, however many letters it takes. */
  change(values) {
    const isStep = !(this.isTyping && "search" in values);
    this.isTyping = "search" in values;
    this.state = { ...this.state, page: "", open: "", ...values };
    view.save(this.id, this.state, isStep);
    this.update();
  }

  /** Puts the opened row into the URL, so that the address links to it. */
  noteOpened(row) {
    this.state.open = row ? idOf(row) : "";
    view.save(this.id, this.state);
  }

  update() {
    const { page, open, ...choice } = this.state;
    if (JSON.stringify(choice) !== this.choice) {
      this.choice = JSON.stringify(choice);
      let rows = this.sorted(this.state.sort || this.defaultSort);
      for (const { name, valuesOf } of this.filters) {
        if (this.state[name]) rows = rows.filter((row) => valuesOf(row).includes(this.state[name]));
      }
      this.matches = search(rows, this.state.search ?? "", Boolean(this.state.sort));
    }
    this.pages = Math.max(1, Math.ceil(this.matches.length / this.pageSize));
    this.page = Math.min(Math.max(parseInt(page) || 1, 1), this.pages);
    this.show((this.page - 1) * this.pageSize, this.pageSize);
  }

  /** `order` is a column's name, after a minus sign for descending. */
  sorted(order) {
    if (order !== this.order) {
      const [column, sign] = [
        this.columns.find(({ name }) => name === order.replace("-", "")),
        order[0] === "-" ? -1 : 1,
      ];
      const compare = column?.rank ? (a, b) => a - b : compareText;
      const keyed = column && this.rows.map((row) => [(column.rank ?? column.text)(row), row]);
      this.ordered =
        keyed?.sort(([a], [b]) => sign * compare(a, b)).map(([, row]) => row) ?? this.rows;
      this.order = order;
      this.shownColumns.forEach((each, place) => {
        this.headings[place].ariaSort =
          each === column ? (sign > 0 ? "ascending" : "descending") : null;
      });
    }
    return this.ordered;
  }

  show(start, size) {
    const shown = this.matches.slice(start, start + size);
    const total = counted(this.matches.length, this.noun);
    const range = `${number(start + 1)}–${number(start + shown.length)} of ${total}`;
    const conditions = [
      ...this.filters
        .filter(({ select }) => select.value)
        .map(({ labelOf, select }) => labelOf(select.value)),
      ...(this.state.search ? [`search for “${this.state.search}”`] : []),
    ];
    this.body.replaceChildren(...shown.map((row) => this.rowOf(row)));
    const rules = shown.map((row) => settings.rules[row.rule ?? row.google?.disagreement]);
    // A rule's own list has its terms above it.
    const terms = this.id.startsWith("rule-") ? [] : rules.flatMap((rule) => rule?.terms ?? []);
    this.terms.replaceChildren(termsOf({ terms: [...new Map(terms)] }));
    this.status.textContent = shown.length ? range : `No ${this.noun}s match.`;
    const filter = conditions.length ? `. Filter: ${conditions.join("; ")}` : "";
    this.caption.textContent = (shown.length < this.matches.length ? range : total) + filter;
    this.caption.hidden = !filter && shown.length === this.rows.length;
    // A disabled button would drop the keyboard's focus.
    for (const [previous, next] of this.turners) {
      previous.ariaDisabled = String(this.page === 1);
      next.ariaDisabled = String(this.page === this.pages);
      previous.hidden = next.hidden = this.pages === 1;
    }
  }

  rowOf(row) {
    const cells = this.shownColumns.map(({ name, cell }) =>
      element("td", { className: name }, ...[cell(row)].flat()),
    );
    const made = element("tr", { className: "row" }, ...cells);
    this.decorate?.(row, made, this);
    return made;
  }

  turn(step) {
    const page = this.page + step;
    if (page < 1 || page > this.pages) return;
    this.change({ page: page > 1 ? page : "" });
    if (this.table.getBoundingClientRect().top < 0) this.table.scrollIntoView();
  }

  /** The heading and every matching row, whichever page is shown. */
  lines() {
    const columns = this.columns.filter((column) => column.text);
    return [
      columns.map(({ label }) => label),
      ...this.matches.map((row) => columns.map(({ text }) => text(row))),
    ];
  }

  selectFor({ name, label, valuesOf, labelOf, order }) {
    const counts = new Map();
    for (const row of this.rows) {
      for (const value of valuesOf(row)) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    counts.delete("");
    const values =
      order?.filter((value) => counts.has(value)) ??
      [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
    const select = element(
      "select",
      { ariaLabel: label, autocomplete: "off" },
      new Option(`${label}: any`, ""),
    );
    for (const value of values)
      select.add(new Option(`${labelOf(value)} (${number(counts.get(value))})`, value));
    select.onchange = () => this.change({ [name]: select.value });
    select.hidden = values.every((value) => counts.get(value) === this.rows.length);
    return select;
  }

  headingOf({ name, label, rank }) {
    const first = rank ? `-${name}` : name;
    const reversed = rank ? name : `-${name}`;
    const sort = () => this.change({ sort: this.order === first ? reversed : first });
    return element("th", { scope: "col", className: name }, button(label, sort));
  }

  actions() {
    const instead = "Use Save CSV instead.";
    const copyUrls = () => {
      const urls = [...new Set(this.matches.map((row) => row.page))];
      copyAndTell(urls.map(inert).join("\n"), counted(urls.length, "URL"), instead);
    };
    const copyTable = () =>
      copyAndTell(delimited(this.lines(), "\t"), counted(this.matches.length, "row"), instead);
    const save = () => saveCsv(this.id, this.lines());
    return element(
      "span",
      { className: "actions" },
      button("Copy URLs", copyUrls),
      button("Copy table", copyTable),
      button("Save CSV", save),
    );
  }

  build(extras) {
    this.input = element("input", {
      type: "search",
      dir: "auto",
      autocomplete: "off",
      placeholder: "Search by words, or paste a URL",
      ariaLabel: `Search ${this.noun}s`,
      oninput: () => this.change({ search: this.input.value }),
    });
    this.headings = this.shownColumns.map((column) => this.headingOf(column));
    this.caption = element("caption", {});
    this.body = element("tbody", {});
    this.terms = element("div", {});
    this.table = element(
      "table",
      {},
      this.caption,
      element("thead", {}, element("tr", {}, ...this.headings)),
      this.body,
    );
    this.status = element("span", { className: "muted shown", role: "status" });
    // One pair is above the table, so that the keyboard need not pass every row to reach it.
    this.turners = [
      [button("Previous", () => this.turn(-1)), button("Next", () => this.turn(1))],
      [button("Earlier rows", () => this.turn(-1)), button("More rows", () => this.turn(1))],
    ];
    const selects = this.filters.map(({ select }) => select);
    byId(this.id)
      .querySelector(".list")
      .append(
        element("div", { className: "controls" }, this.input, ...selects, ...extras),
        element("div", { className: "pager" }, this.status, ...this.turners[0], this.actions()),
        this.table,
        this.terms,
        element("div", { className: "pager below" }, ...this.turners[1]),
      );
  }
}

const PAGE_COLUMN = {
  name: "page",
  label: "Page",
  text: (row) => row.page,
  cell: (row) => link(row.page),
};
const PATTERN_COLUMN = { label: "URL pattern", text: (row) => row.pattern };
const PATTERN_FILTER = {
  name: "pattern",
  label: "URL pattern",
  valuesOf: (row) => [row.pattern],
  labelOf: readable,
};
const KEY_COLUMN = { label: "Video id", text: (row) => row.keys[0] };
