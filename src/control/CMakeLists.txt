berth_layer(control USES decide)
