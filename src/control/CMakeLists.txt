berth_layer(control USES check decide)
