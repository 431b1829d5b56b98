berth_layer(app USES simulate)
