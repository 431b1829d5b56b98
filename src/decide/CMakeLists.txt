berth_layer(decide USES check predict)
