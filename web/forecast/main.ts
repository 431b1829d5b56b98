// Draws the charts of the page that src/report/forecast/forecast_html.cpp writes.

import {shadeBands} from '../charts/bands';
import {hasValues, Values} from '../charts/chart';
import {Legend} from '../charts/legend';
import {drawTimeChart} from '../charts/time_chart';
import {byId, pageData} from '../lib/dom';
import {seriesStyle} from '../lib/theme';
import {Unit} from '../lib/units';

import {ForecastPage, Point, Sample} from './data';

type Moment = {
  time_s: number
}&Partial<Point&Sample>;

// A series has no unit, and may be of any size.
function amountText(value: number, digits: number): string {
  const size = Math.abs(value);
  const notation = size >= 1e12 || (size > 0 && size < 1e-4) ? 'scientific' : 'standard';
  return value.toLocaleString('en-US', {notation, maximumSignificantDigits: digits});
}

const AMOUNT: Unit = {
  brief: value => amountText(value, 8),
  exact: value => amountText(value, 5),
};

function levelText(level: number): string {
  return `${Number((100 * level).toPrecision(10))}%`;
}

function draw(page: ForecastPage, name: string, moments: Moment[]): void {
  const values = (key: keyof Moment): Values => moments.map(moment => moment[key] ?? null);
  const band = {label: `${levelText(page.band)} band`, style: seriesStyle(4), values: values('upper')};
  const series = [
    {label: 'Actual', style: seriesStyle(0), values: values('actual')},
    {label: 'Median', style: seriesStyle(1), values: values('median')},
    {
      label: `${levelText(page.quantile)} quantile`,
      style: {...seriesStyle(2), dashed: true},
      values: values('quantile')
    },
    band,
  ];
  const times = moments.map(moment => moment.time_s);
  drawTimeChart(byId(`${name}-chart`), {
    series: [...series, {...band, values: values('lower')}],
    times,
    span: {begin: times[0] ?? 0, finish: times[times.length - 1] ?? 0, dated: page.series.dated},
    unit: AMOUNT,
    legend: new Legend(byId(`${name}-legend`), series.filter(hasValues)),
    emptyText: 'The series is too short to test a forecast this long.',
  });
}

const page = pageData<ForecastPage>();
shadeBands();
draw(page, 'forecast', [...page.history, ...page.forecast]);
draw(page, 'backtest', page.tested);
