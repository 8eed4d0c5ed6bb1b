import tlcore


class MySTL(tlcore.SelfTransferLearning):
    def pick_items(self, predicted, picked, r0):
        return (predicted > r0) & ~picked
