berth_layer(decide USES predict)
