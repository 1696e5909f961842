"""Reward-on-the-Line."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from torch import Tensor

from dialcli import progress
from dialcli.errors import DialError
from dialcli.files import digest
from dialcli.methods.bc import conservative_loss
from dialcli.methods.calibration import Calibration, CannotCalibrate, calibrate
from dialcli.methods.ddqn import DoubleDQN
from dialcli.methods.learning import Step, Weight
from dialcli.methods.ranking import Fitted, Job
from dialcli.metrics.agreement import calibrated


class RewardOnTheLine(DoubleDQN, frozen=True, kw_only=True):
    """Train an ensemble, fit its agreement out of domain to that in domain, and retrain on k * r (+ b at the end).

    As published, the ensemble is plain Double DQN. When `anchored`, a second head carries the conservative
    term, and a candidate scores log p(a | s) + reward_weight * Q(s, a): the best policy that stays near the logged one.
    """

    anchored: bool = True
    reward_weight: Weight = 0.2
    probit: bool = True
    use_poor_fit: bool = False
    line: tuple[float, float] | None = None
    """A (k, b) to use unmeasured: [1, 0] for no calibration, or a placebo."""

    paper: ClassVar[Mapping[str, Any]] = {**DoubleDQN.paper, "anchored": False, "use_poor_fit": True}
    calibrates: ClassVar[bool] = True

    @property
    def heads(self) -> int:
        return 2 if self.anchored else 1

    def score(self, outputs: Tensor) -> Tensor:
        return outputs[..., 1] + self.reward_weight * outputs[..., 0] if self.anchored else outputs[..., 0]

    def loss(self, step: Step) -> Tensor:
        if not self.anchored:
            return super().loss(step)
        outputs, batch = step.outputs()
        return self.temporal_difference(step, outputs) + conservative_loss(outputs[..., 1], batch.mask)

    def fit(self, job: Job) -> Fitted:
        if self.line:
            return self._retrain(job, *self.line, None)
        if job.calibration:
            return self._retrain(job, job.calibration.k, job.calibration.b, job.calibration)
        first = self.train(job, job.transitions, "ensemble")
        try:
            calibration = calibrate(first, job.held_out, probit=self.probit)
        except CannotCalibrate as reason:
            progress.note(f"Rewards stay uncalibrated: {reason}")
            return Fitted(first, None, {"calibrated": False})
        if not calibration.trusted and not self.use_poor_fit:
            progress.note(f"{calibration.verdict} Rewards stay uncalibrated.")
            return Fitted(first, calibration, {"calibrated": False})
        return self._retrain(job, calibration.k, calibration.b, calibration)

    def _retrain(self, job: Job, k: float, b: float, calibration: Calibration | None) -> Fitted:
        if k <= 0:
            raise DialError(
                f"A slope of k = {k:.2f} would erase or reverse the rewards. Train with --set 'line=[1,0]'."
            )
        progress.note(f"Training on rewards calibrated with k = {k:.3f}, b = {b:.3f}.")
        rewards = calibrated(job.transitions.rewards, job.transitions.following < 0, k, b)
        model = self.train(job, replace(job.transitions, rewards=rewards), f"calibrated-{digest(k, b)}")
        return Fitted(model, calibration, {"calibrated": (k, b) != (1, 0), "k": k, "b": b})
