//! The constraints, one set for every policy. None may pass degree 3, selectors included.

use std::array::from_fn;

use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::SecureField;
use stwo_constraint_framework::preprocessed_columns::PreProcessedColumnId;
use stwo_constraint_framework::{EvalAtRow, FrameworkComponent, FrameworkEval, TraceLocationAllocator};

use crate::columns::LOG_ROWS;
use crate::statement::{LIMB_BITS, LIMBS, RECIPIENTS, Statement, Word};

const TABLE: usize = 1;
const WITNESS: usize = 2;

/// Tests switch one family off at a time, to show that it alone stops its forgery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Bits,
    SteadyFlags,
    Padding,
    Mine,
    NotMine,
    Counted,
    Asset,
    Recipient,
    OtherOutflows,
    Delegate,
    Exemptions,
    Range,
    Sum,
    NoOverflow,
    Maximum,
    Minimum,
}

pub struct Air {
    pub statement: Statement,
    #[cfg(test)]
    pub without: Option<Family>,
}

impl Air {
    pub fn new(statement: &Statement) -> Self {
        Self {
            statement: *statement,
            #[cfg(test)]
            without: None,
        }
    }

    pub fn into_component(self) -> FrameworkComponent<Self> {
        FrameworkComponent::new(&mut TraceLocationAllocator::default(), self, SecureField::default())
    }
}

impl FrameworkEval for Air {
    fn log_size(&self) -> u32 {
        LOG_ROWS
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        LOG_ROWS + 1
    }

    fn evaluate<E: EvalAtRow>(&self, mut eval: E) -> E {
        let Statement { account, asset, recipients, implementation, min, max, allow_delegatecall, .. } = self.statement;
        let constant = |value: u32| E::F::from(M31::from(value));
        let not = |flag: &E::F| constant(1) - flag.clone();
        let times = |a: &E::F, b: E::F| a.clone() * b;
        let total = |terms: &[E::F]| terms.iter().fold(constant(0), |sum, term| sum + term.clone());

        // Each column is read once, in committed order. A pair is this row's value, then the previous row's.
        let mut selector = |id: String| eval.get_preprocessed_column(PreProcessedColumnId { id });
        let limb: [E::F; LIMBS] = from_fn(|i| selector(format!("limb {i}")));
        let [head, tail] = ["head", "tail"].map(|id| selector(id.into()));

        let kinds: [[E::F; 2]; 5] = from_fn(|_| eval.next_interaction_mask(TABLE, [0, -1]));
        let [[token], [from], [to], [amount]] = from_fn(|_| eval.next_interaction_mask(TABLE, [0]));

        let claims: [[E::F; 2]; 3 + RECIPIENTS] = from_fn(|_| eval.next_interaction_mask(WITNESS, [0, -1]));
        let [inverse] = eval.next_interaction_mask(WITNESS, [0]);
        let [differs, differed] = eval.next_interaction_mask(WITNESS, [0, -1]);
        let [sum, sum_before] = eval.next_interaction_mask(WITNESS, [0, -(LIMBS as isize)]);
        let carries: [[E::F; 2]; 3] = from_fn(|_| eval.next_interaction_mask(WITNESS, [0, -1]));
        let bits: [[E::F; LIMB_BITS]; 4] = from_fn(|_| {
            from_fn(|_| {
                let [bit] = eval.next_interaction_mask(WITNESS, [0]);
                bit
            })
        });

        let [transfer, approval, delegate, native, other] = kinds.clone().map(|[now, _]| now);
        let [mine, pays @ .., in_asset, in_account] = claims.clone().map(|[now, _]| now);
        let [sum_carry, max_carry, min_carry] = &carries;
        let [amount_in_bits, sum_in_bits, under_max, over_min] =
            bits.each_ref().map(|bits| bits.iter().rev().fold(constant(0), |n, bit| n.clone() + n + bit.clone()));
        let is_event = total(&kinds.clone().map(|[now, _]| now));
        let counted = total(&pays);
        let (not_first_limb, last_limb) = (not(&limb[0]), &limb[LIMBS - 1]);

        // This row's limb of a public word.
        let public = |word: Word| total(&from_fn::<_, LIMBS, _>(|i| limb[i].clone() * M31::from(u32::from(word.0[i]))));
        let minus = |value: &E::F, word: Word| value.clone() - public(word);
        // Zero where `a + b = result` on this limb. Each side stays below 2^18, so nothing wraps in the field.
        let addition = |a: E::F, b: E::F, result: E::F, [out, into]: &[E::F; 2]| {
            a + b + times(into, not_first_limb.clone()) - result - times(out, constant(1 << LIMB_BITS))
        };
        let mut zero = |_family: Family, value: E::F| {
            #[cfg(test)]
            let value = if self.without == Some(_family) { constant(0) } else { value };
            eval.add_constraint(value);
        };

        for bit in kinds.iter().chain(&claims).chain(&carries).map(|[now, _]| now).chain([&is_event]) {
            zero(Family::Bits, times(bit, not(bit)));
        }
        for [now, before] in kinds.iter().chain(&claims) {
            zero(Family::SteadyFlags, times(&not_first_limb, now.clone() - before.clone()));
        }
        for field in [&token, &from, &to, &amount] {
            zero(Family::Padding, times(field, not(&is_event)));
        }

        let from_stranger = minus(&from, account);
        zero(Family::Mine, times(&mine, from_stranger.clone()));
        zero(Family::NotMine, times(&not_first_limb, differed) + from_stranger * inverse - differs.clone());
        zero(Family::NotMine, times(last_limb, differs - not(&mine)));

        zero(Family::Counted, times(&mine, transfer) - counted.clone());
        zero(Family::Asset, times(&counted, minus(&token, asset)));
        for (pays, recipient) in pays.iter().zip(recipients) {
            zero(Family::Recipient, times(pays, minus(&to, recipient)));
        }
        zero(Family::OtherOutflows, times(&mine, native + other));
        zero(Family::OtherOutflows, times(&mine, times(&amount, approval)));

        let needs_exemption = delegate * constant((!allow_delegatecall).into());
        let may_run_own_code = mine * constant(self.statement.has_implementation().into());
        zero(Family::Delegate, in_asset.clone() + in_account.clone() - needs_exemption);
        zero(Family::Exemptions, in_asset * minus(&from, asset));
        zero(Family::Exemptions, times(&in_account, not(&may_run_own_code)));
        zero(Family::Exemptions, in_account * minus(&to, implementation));

        for bit in bits.iter().flatten() {
            zero(Family::Range, times(bit, not(bit)));
        }
        zero(Family::Range, amount_in_bits - amount.clone());
        zero(Family::Range, sum_in_bits - sum.clone());

        zero(Family::Sum, addition(not(&head) * sum_before, counted * amount, sum.clone(), sum_carry));
        zero(Family::NoOverflow, times(last_limb, sum_carry[0].clone()));
        zero(Family::Maximum, times(&tail, addition(sum.clone(), under_max, public(max), max_carry)));
        zero(Family::Maximum, times(last_limb, max_carry[0].clone()));
        zero(Family::Minimum, times(&tail, addition(public(min), over_min, sum, min_carry)));
        zero(Family::Minimum, times(last_limb, min_carry[0].clone()));
        eval
    }
}
