berth_layer(app USES config simulate store)
