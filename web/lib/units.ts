// How quantities are written. The locale is fixed to match the tables, which the program writes.

export interface Unit {
  /** For an axis or a label: no more decimals than the value needs. */
  brief(value: number): string;
  /** For a tooltip: always the same decimals, so that values line up. */
  exact(value: number): string;
  /** No value can be greater. */
  ceiling?: number;
}

function formatter(options: Intl.NumberFormatOptions): (value: number) => string {
  return new Intl.NumberFormat('en-US', options).format;
}

export const COUNT: Unit = {
  brief: formatter({maximumFractionDigits: 2}),
  exact: formatter({minimumFractionDigits: 1, maximumFractionDigits: 1}),
};

export const SHARE: Unit = {
  brief: formatter({style: 'percent', maximumFractionDigits: 1}),
  exact: formatter({style: 'percent', minimumFractionDigits: 2, maximumFractionDigits: 2}),
  ceiling: 1,
};

/** A share of CPU, which demand can take past the whole. */
export const LOAD: Unit = {
  brief: SHARE.brief,
  exact: SHARE.exact
};

/** A mean count of rare things, where a tenth would hide most of them. */
export const SMALL_COUNT: Unit = {
  brief: formatter({maximumFractionDigits: 3}),
  exact: formatter({minimumFractionDigits: 2, maximumFractionDigits: 2}),
};

const kilowatts = formatter({minimumFractionDigits: 2, maximumFractionDigits: 2});

export const WATTS: Unit = {
  brief: watts => `${COUNT.brief(watts / 1000)} kW`,
  exact: watts => `${kilowatts(watts / 1000)} kW`,
};
