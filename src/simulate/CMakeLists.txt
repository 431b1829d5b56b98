berth_layer(simulate USES formats control)
