import tlcore


class MyPSF(tlcore.PlainPSFMSTL):
    def update_memberships(self, Gt, Xt, FH, weights):
        shown = sum(weight * (Xt.T @ P) for weight, P in zip(weights, FH, strict=True))
        modelled = sum(weight * Gt @ (P.T @ P) for weight, P in zip(weights, FH, strict=True))
        return Gt * (shown / modelled) ** 0.5
