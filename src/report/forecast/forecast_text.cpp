#include "report/forecast/forecast.h"
#include "report/forecast/terminal_plot.h"
#include "report/forecast/wording.h"

namespace berth {

std::string forecast_text(const ForecastResult& result, bool all) {
  namespace wording = forecast_wording;
  std::string text = paragraph(result.file, "Series: ") + paragraph(wording::series_description(result));
  text += terminal_plot(result) + table_section("Forecast", wording::forecast_table(result, all));
  text +=
      table_section("Backtest: " + wording::backtest_description(result), wording::backtest_table(result));
  text += '\n' + paragraph(wording::choice_sentence(result));
  for (const std::string& caveat : wording::caveats(result)) text += paragraph(caveat);
  return text + '\n' + paragraph(wording::conclusion(result));
}

}  // namespace berth
