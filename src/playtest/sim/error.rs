//! Why a step's action was not carried out.

use crate::playtest::checker::InvariantViolation;

pub enum StepActionError {
    Impossible(String),
    Broke(InvariantViolation),
}

pub type ActionResult<T = ()> = Result<T, StepActionError>;

impl From<InvariantViolation> for StepActionError {
    fn from(violation: InvariantViolation) -> Self {
        Self::Broke(violation)
    }
}

pub fn impossible(why: impl ToString) -> StepActionError {
    StepActionError::Impossible(why.to_string())
}

pub fn require(holds: bool, otherwise: &str) -> ActionResult {
    if holds { Ok(()) } else { Err(impossible(otherwise)) }
}
