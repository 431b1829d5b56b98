// Building elements. Strings always become text nodes, so no data is ever read as markup.

export function element<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag, className: string, ...children: Array<Node|string>): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (found === null) throw new Error(`The page has no element '${id}'.`);
  return found;
}

/** The JSON document that src/report/html.cpp put in the page. */
export function pageData<Data>(): Data {
  return JSON.parse(byId('page-data').textContent ?? '') as Data;
}
