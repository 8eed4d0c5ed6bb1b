from tlcore.ui.navigation import set_up

set_up().run()
