berth_layer(fleet USES base)
