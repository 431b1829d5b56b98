find_package(nlohmann_json REQUIRED)

berth_layer(report USES simulate PRIVATE nlohmann_json::nlohmann_json)
berth_embed_web(berth_report kReportStyles styles/report.css)
berth_embed_web(berth_report kComparisonScript comparison/main.ts)
berth_embed_web(berth_report kForecastScript forecast/main.ts)
berth_embed_web(berth_report kScaleScript scale/main.ts)
