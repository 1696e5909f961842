"""Reward-on-the-Line."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from torch import Tensor

from dialcli import progress
from dialcli.errors import DialError
from dialcli.files import digest
from dialcli.methods.bc import conservative_loss
from dialcli.methods.calibration import Calibration, CannotCalibrate, HeldOut, calibrate
from dialcli.methods.ddqn import DoubleDQN
from dialcli.methods.learning import Step
from dialcli.methods.loop import Weight
from dialcli.methods.method import Fitted, Job
from dialcli.methods.ranking import Experience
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

    def fit_to(self, job: Job, experience: Experience) -> Fitted:
        if self.line:
            return self._retrain(job, experience, *self.line, None)
        if job.calibration:
            return self._retrain(job, experience, job.calibration.k, job.calibration.b, job.calibration)
        first = self.train(job, experience)
        held_out = HeldOut.select(job.workspace, job.corpus, job.domains, (), job.trained_on)
        try:
            calibration = calibrate(first, held_out, probit=self.probit)
        except CannotCalibrate as reason:
            progress.note(f"Rewards stay uncalibrated: {reason}")
            return Fitted(first, None, {"calibrated": False})
        if not calibration.trusted and not self.use_poor_fit:
            progress.note(f"{calibration.verdict} Rewards stay uncalibrated.")
            return Fitted(first, calibration, {"calibrated": False})
        return self._retrain(job, experience, calibration.k, calibration.b, calibration)

    def _retrain(self, job: Job, experience: Experience, k: float, b: float, calibration: Calibration | None) -> Fitted:
        if k <= 0:
            raise DialError(
                f"A slope of k = {k:.2f} would erase or reverse the rewards. Train with --set 'line=[1,0]'."
            )
        progress.note(f"Training on rewards calibrated with k = {k:.3f}, b = {b:.3f}.")
        logged = experience.transitions
        transitions = replace(logged, rewards=calibrated(logged.rewards, logged.following < 0, k, b))
        model = self.train(job, replace(experience, transitions=transitions, key=digest(experience.key, k, b)))
        return Fitted(model, calibration, {"calibrated": (k, b) != (1, 0), "k": k, "b": b})
