// The part of src/report/forecast/forecast_json.cpp's document that the page draws.

export interface Sample {
  time_s: number;
  actual: number|null;
}

export interface Point {
  time_s: number;
  median: number;
  lower: number;
  upper: number;
  quantile: number;
}

export interface ForecastPage {
  series: {dated: boolean};
  quantile: number;
  band: number;
  history: Sample[];
  forecast: Point[];
  /** Past forecasts' last steps, with their outcomes. */
  tested: Array<Point&Sample>;
}
