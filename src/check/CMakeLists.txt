berth_layer(check USES fleet)
