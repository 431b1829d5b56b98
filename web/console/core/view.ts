// Describes elements, and changes the page to match. An element that stays keeps its focus, scroll and
// typing. Strings always become text nodes, so no data is ever read as markup.

/** Content that draws itself, such as a chart. */
export interface Island {
  update(element: HTMLElement): void;
  release(element: HTMLElement): void;
}

export interface Properties {
  /** Tells siblings apart where their order may change. */
  key?: string|number;
  attributes?: Record<string, string|number|boolean|null|undefined>;
  /** Set through the object model, which the content security policy allows. */
  style?: Record<string, string>;
  /** Of an input or a select. */
  value?: string;
  on?: {[Type in keyof HTMLElementEventMap]?: (event: HTMLElementEventMap[Type]) => void};
  island?: Island;
}

export class View {
  constructor(readonly selector: string, readonly properties: Properties, readonly children: Child[]) {}
}

export type Child = View|string|null|false|undefined|Child[];

/** `selector` is a tag with any classes, as in 'a.button.primary'. */
export function h(selector: string, first?: Properties|Child, ...children: Child[]): View {
  const isChild =
      typeof first !== 'object' || first === null || first instanceof View || Array.isArray(first);
  return isChild ? new View(selector, {}, [first, ...children]) : new View(selector, first, children);
}

const SVG_TAGS = new Set(['svg', 'path']);
const NOTHING = new View('', {}, []);
const shown = new WeakMap<Node, View>();
const keys = new WeakMap<Node, string>();

function tagOf(view: View): string {
  return view.selector.split('.', 1)[0] ?? '';
}

/** A child without a key is known by its place, which an absent sibling does not shift. */
function keyed(
    children: Child[], place = '', found = new Map<string, View|string>()): Map<string, View|string> {
  children.forEach((child, index) => {
    if (Array.isArray(child)) {
      keyed(child, `${place}${index}.`, found);
    } else if (child instanceof View) {
      const {key} = child.properties;
      const name = `${place}${tagOf(child)}=${key}`;
      found.set(key === undefined || found.has(name) ? `${place}${index}${tagOf(child)}` : name, child);
    } else if (child) {
      found.set(`${place}${index}`, child);
    }
  });
  return found;
}

function create(view: View|string): ChildNode {
  if (typeof view === 'string') return document.createTextNode(view);
  const tag = tagOf(view);
  return SVG_TAGS.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) :
                             document.createElement(tag);
}

function release(node: Node): void {
  shown.get(node)?.properties.island?.release(node as HTMLElement);
  node.childNodes.forEach(release);
}

function dispatch(this: Node, event: Event): void {
  const handlers = shown.get(this)?.properties.on as Record<string, (event: Event) => void>| undefined;
  handlers?.[event.type]?.(event);
}

function setAttributes(element: HTMLElement, before: Properties, after: Properties): void {
  for (const name of Object.keys({...before.attributes, ...after.attributes})) {
    const value = after.attributes?.[name];
    if (value === before.attributes?.[name]) continue;
    if (value === null || value === undefined || (value === false && !name.startsWith('aria-'))) {
      element.removeAttribute(name);
    } else {
      element.setAttribute(name, String(value));
    }
  }
  for (const name of Object.keys({...before.style, ...after.style})) {
    if (after.style?.[name] !== before.style?.[name])
      element.style.setProperty(name, after.style?.[name] ?? '');
  }
}

function update(element: HTMLElement, view: View): void {
  const before = shown.get(element) ?? NOTHING;
  if (before === view) return;
  shown.set(element, view);
  const {on, island, value} = view.properties;
  if (view.selector !== before.selector) {
    const classes = view.selector.split('.').slice(1).join(' ');
    if (classes !== element.className) element.setAttribute('class', classes);
  }
  setAttributes(element, before.properties, view.properties);
  for (const type of Object.keys(on ?? {})) element.addEventListener(type, dispatch);
  if (island) {
    island.update(element);
  } else {
    before.properties.island?.release(element);
    patch(element, view.children);
  }
  const field = element as HTMLInputElement;
  if (value !== undefined && field.value !== value) field.value = value;
}

export function patch(parent: HTMLElement, children: Child[]): void {
  const wanted = keyed(children);
  const kept = new Map<string, ChildNode>();
  for (const node of [...parent.childNodes]) {
    const key = keys.get(node);
    if (key !== undefined && wanted.has(key)) {
      kept.set(key, node);
    } else {
      release(node);
      node.remove();
    }
  }
  let next = parent.firstChild;
  for (const [key, view] of wanted) {
    const node = kept.get(key) ?? create(view);
    keys.set(node, key);
    if (node === next) {
      next = node.nextSibling;
    } else {
      parent.insertBefore(node, next);
    }
    if (typeof view !== 'string') {
      update(node as HTMLElement, view);
    } else if (node.nodeValue !== view) {
      node.nodeValue = view;
    }
  }
}

/** Gives the same view until one of the inputs changes, which spares comparing a large one. */
export function remembered<Inputs extends unknown[]>(make: (...inputs: Inputs) => View):
    (...inputs: Inputs) => View {
  let last: {inputs: Inputs, view: View}|undefined;
  return (...inputs) => {
    if (!last || last.inputs.some((input, index) => input !== inputs[index]))
      last = {inputs, view: make(...inputs)};
    return last.view;
  };
}
