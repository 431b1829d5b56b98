// Tables, and ways to show a long list a part at a time.

import {here, wholeParameter} from '../core/address';
import {redraw} from '../core/redraw';
import {Child, h, View} from '../core/view';
import {amount} from '../core/words';

export interface Column<Row> {
  title: Child;
  cell(row: Row): Child;
  /** A number is set to the right. Only prose wraps. */
  kind?: 'number'|'prose';
  sorted?: 'ascending'|'descending';
}

export function table<Row>(
    label: string, rows: Row[], key: (row: Row) => string | number, columns: Array<Column<Row>>): View {
  const head = columns.map(
      ({title, kind, sorted}) =>
          h(`th.${kind ?? 'word'}`, {attributes: {scope: 'col', 'aria-sort': sorted}}, title));
  const line = (row: Row): View =>
      h('tr', {key: key(row)}, columns.map(({cell, kind}) => h(`td.${kind ?? 'word'}`, cell(row))));
  return h(
      'div.scroller',
      h('table', {attributes: {'aria-label': label}}, h('thead', h('tr', head)), h('tbody', rows.map(line))));
}

/** How many rows come before the page that the address names. */
export function pageOffset(size: number): number {
  return Math.max((wholeParameter('page') ?? 1) - 1, 0) * size;
}

export function pager(total: number, size: number): Child {
  const offset = pageOffset(size);
  if (total <= size && offset === 0) return null;
  const last = Math.max(Math.ceil(total / size), 1);
  const page = offset / size + 1;
  const step = (label: string, to: number): View =>
      h('a.button', {
        attributes: {
          href: here({page: Math.max(Math.min(to, last), 1)}),
          'aria-disabled': to < 1 || (to > last && to > page)
        }
      },
        label);
  const range = offset < total ? `${amount(offset + 1)}–${amount(Math.min(offset + size, total))}` : 'None';
  return h(
      'div.pager', h('span', `${range} of ${amount(total)}`), step('Previous', page - 1),
      step('Next', page + 1));
}

const MORE_ROWS = 200;
const lengths = new Map<string, number>();

/** The first rows, and a button for more. `name` tells this list from every other. */
export function shortened<Row>(
    name: string, rows: Row[], atFirst: number, draw: (rows: Row[]) => Child): Child {
  const length = lengths.get(name) ?? atFirst;
  const click = (): void => {
    lengths.set(name, length + MORE_ROWS);
    redraw();
  };
  const left = rows.length - length;
  const label = left > MORE_ROWS ? `Show ${MORE_ROWS} more of ${amount(left)}` : `Show ${left} more`;
  return [draw(rows.slice(0, length)), left > 0 && h('button.more', {on: {click}}, label)];
}
