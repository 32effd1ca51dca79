//! A cheating prover, who writes any witness it likes. Each forgery must fail under the whole AIR, and prove once its
//! own family is switched off: so that family, and no other, is what stops it.

use stwo::core::fields::m31::{M31, P};

use super::*;
use crate::air::{Air, Family};
use crate::columns::{Column, ROWS, TAIL, Table, column, selectors};
use crate::stark::{CONFIG, Prover, encode};
use crate::witness::{Carried, Claims, Witness, bits_of};
use crate::{Invalid, verify};

const ZERO: M31 = M31(0);
const ONE: M31 = M31(1);

/// Edits to each stage of the honest witness. Later stages follow from the edited earlier ones.
struct Forgery {
    table: fn(&mut Table),
    claims: fn(&mut Claims),
    sum: fn(&mut Carried),
    witness: fn(&mut Witness),
}

const AS_IT_IS: Forgery = Forgery { table: |_| (), claims: |_| (), sum: |_| (), witness: |_| () };

#[track_caller]
fn stopped_by(family: Family, statement: Statement, events: &[Event], forgery: Forgery) {
    let attempt = |without| {
        let mut table = Table::of(events).unwrap();
        (forgery.table)(&mut table);
        let mut claims = Claims::of(&statement, &table);
        (forgery.claims)(&mut claims);
        let mut sum = Carried::running_sum(&table, &claims);
        (forgery.sum)(&mut sum);
        let mut witness = Witness::complete(&statement, &table, claims, sum);
        (forgery.witness)(&mut witness);
        Prover::new(CONFIG).prove(Air { statement, without }, selectors(), table, witness)
    };
    assert!(attempt(None).is_none(), "the forgery was proved");
    let proof = attempt(Some(family)).expect("another family also stops this forgery");
    assert_eq!(verify(&statement, &proof.commitments[1].0, &encode(&proof)), Err(Invalid::Stark));
}

fn set_event(column: &mut Column, event: usize, value: M31) {
    column[event * LIMBS..][..LIMBS].fill(value);
}

fn on_every_event(word: Word) -> Column {
    column(|row| word.0[row % LIMBS])
}

fn claim_total(sum: &mut Carried, total: Word) {
    sum.limbs = on_every_event(total);
    sum.carries.fill(ZERO);
}

fn at_least(min: Word) -> Statement {
    Statement { min, ..policy() }
}

#[test]
fn bits_stop_a_sum_that_wraps_the_field() {
    let sum = |sum: &mut Carried| {
        claim_total(sum, Word::ZERO);
        sum.carries[0] = -M31(32767);
    };
    stopped_by(Family::Bits, policy(), &[pay(units(P.into()))], Forgery { sum, ..AS_IT_IS });
}

#[test]
fn bits_stop_a_slack_that_wraps_the_field() {
    let witness = |witness: &mut Witness| {
        witness.under_max.bits = bits_of(&on_every_event(units((P - 1).into())));
        witness.under_max.carries.fill(ZERO);
        // One unit over, plus a slack of P - 1, leaves 65535 on limb 0 and 32767 on limb 1.
        witness.under_max.carries[TAIL] = -M31(32767);
    };
    stopped_by(Family::Bits, policy(), &[pay(units(100_000_001))], Forgery { witness, ..AS_IT_IS });
}

#[test]
fn steady_flags_stop_a_recipient_spliced_from_two() {
    let to = Word(from_fn(|limb| if limb < 5 { SHOP.0[limb] } else { LANDLORD.0[limb] }));
    let claims = |claims: &mut Claims| {
        claims.pays[0][5..LIMBS].fill(ZERO);
        claims.pays[1][5..LIMBS].fill(ONE);
    };
    stopped_by(Family::SteadyFlags, policy(), &[Event { to, ..pay(dollars(80)) }], Forgery { claims, ..AS_IT_IS });
}

#[test]
fn steady_flags_stop_owning_only_the_top_limb() {
    let claims = |claims: &mut Claims| {
        claims.mine[..LIMBS - 1].fill(ZERO);
        claims.pays[0][..LIMBS - 1].fill(ZERO);
    };
    stopped_by(Family::SteadyFlags, policy(), &[pay(dollars(200))], Forgery { claims, ..AS_IT_IS });
}

#[test]
fn padding_stops_a_transfer_with_no_kind() {
    let table = |table: &mut Table| table.kinds[Kind::Transfer as usize].fill(ZERO);
    stopped_by(Family::Padding, policy(), &[pay(dollars(200))], Forgery { table, ..AS_IT_IS });
}

#[test]
fn mine_stops_a_strangers_transfer_meeting_a_minimum() {
    let claims = |claims: &mut Claims| {
        set_event(&mut claims.mine, 0, ONE);
        set_event(&mut claims.pays[0], 0, ONE);
        set_event(&mut claims.inverse, 0, ZERO);
    };
    let events = [Event { from: STRANGER, ..pay(dollars(80)) }];
    stopped_by(Family::Mine, at_least(dollars(50)), &events, Forgery { claims, ..AS_IT_IS });
}

#[test]
fn not_mine_stops_a_disowned_transfer() {
    let claims = |claims: &mut Claims| {
        claims.mine.fill(ZERO);
        claims.pays[0].fill(ZERO);
    };
    stopped_by(Family::NotMine, policy(), &[pay(dollars(200))], Forgery { claims, ..AS_IT_IS });
    let witness = |witness: &mut Witness| witness.differs[LIMBS - 1] = ONE;
    stopped_by(Family::NotMine, policy(), &[pay(dollars(200))], Forgery { claims, witness, ..AS_IT_IS });
}

#[test]
fn counted_stops_a_transfer_left_out_of_the_sum() {
    let claims = |claims: &mut Claims| claims.pays[0].fill(ZERO);
    stopped_by(Family::Counted, policy(), &[pay(dollars(200))], Forgery { claims, ..AS_IT_IS });
}

#[test]
fn asset_stops_another_token() {
    stopped_by(Family::Asset, policy(), &[Event { token: STRANGER, ..pay(dollars(80)) }], AS_IT_IS);
}

#[test]
fn recipient_stops_a_stranger_and_the_zero_address() {
    stopped_by(Family::Recipient, policy(), &[Event { to: STRANGER, ..pay(dollars(80)) }], AS_IT_IS);
    let claims = |claims: &mut Claims| claims.pays.swap(0, 3);
    let burn = Event { to: Word::ZERO, ..pay(dollars(80)) };
    stopped_by(Family::Recipient, policy(), &[burn], Forgery { claims, ..AS_IT_IS });
}

#[test]
fn other_outflows_stop_a_wei_an_nft_and_an_approval() {
    for (kind, amount) in [(Kind::Native, units(1)), (Kind::Other, Word::ZERO), (Kind::Approval, power_of_two(240))] {
        stopped_by(Family::OtherOutflows, policy(), &[Event { kind, ..pay(amount) }], AS_IT_IS);
    }
}

#[test]
fn delegate_stops_a_delegatecall_after_a_good_transfer() {
    stopped_by(Family::Delegate, policy(), &[pay(dollars(80)), delegate(ACCOUNT, CODE)], AS_IT_IS);
}

#[test]
fn exemptions_stop_false_claims() {
    let in_asset = Forgery { claims: |claims| set_event(&mut claims.in_asset, 1, ONE), ..AS_IT_IS };
    stopped_by(Family::Exemptions, policy(), &[pay(dollars(80)), delegate(ACCOUNT, CODE)], in_asset);

    let declared = Statement { implementation: CODE, ..policy() };
    for (statement, event) in [
        (policy(), delegate(ACCOUNT, CODE)),
        (policy(), delegate(ACCOUNT, Word::ZERO)),
        (declared, delegate(ACCOUNT, STRANGER)),
        (declared, delegate(STRANGER, CODE)),
    ] {
        let in_account = Forgery { claims: |claims| set_event(&mut claims.in_account, 1, ONE), ..AS_IT_IS };
        stopped_by(Family::Exemptions, statement, &[pay(dollars(80)), event], in_account);
    }
}

#[test]
fn range_stops_a_slack_of_minus_one() {
    let witness = |witness: &mut Witness| {
        witness.under_max.bits = bits_of(&on_every_event(Word::ZERO));
        witness.under_max.bits[0][TAIL] = -ONE;
        witness.under_max.carries.fill(ZERO);
    };
    stopped_by(Family::Range, policy(), &[pay(units(100_000_001))], Forgery { witness, ..AS_IT_IS });
}

#[test]
fn range_stops_an_amount_of_minus_one() {
    let table = |table: &mut Table| table.amount[LIMBS] = -ONE;
    let sum = |sum: &mut Carried| {
        claim_total(sum, dollars(100));
        sum.limbs[0] += ONE;
    };
    let events = [pay(units(100_000_001)), pay(Word::ZERO)];
    stopped_by(Family::Range, policy(), &events, Forgery { table, sum, ..AS_IT_IS });
}

#[test]
fn range_stops_a_sum_with_a_negative_limb() {
    // A needless carry writes 5 units as the limbs (5 - 65536, 1).
    let witness = |witness: &mut Witness| {
        witness.sum.carries[0] = ONE;
        witness.sum.limbs[0] -= M31(1 << LIMB_BITS);
        witness.sum.limbs[1] = ONE;
    };
    let events = [pay(units(5)), pay(units(65535))];
    let forgery = Forgery { sum: |sum| sum.carries[LIMBS] = ZERO, witness, ..AS_IT_IS };
    stopped_by(Family::Range, policy(), &events, forgery);
}

#[test]
fn sum_stops_a_reset_and_a_head_start() {
    let sum = |sum: &mut Carried| claim_total(sum, dollars(60));
    stopped_by(Family::Sum, policy(), &[pay(dollars(60)), pay(dollars(60))], Forgery { sum, ..AS_IT_IS });
    stopped_by(Family::Sum, at_least(dollars(50)), &[], Forgery { sum, ..AS_IT_IS });
}

#[test]
fn no_overflow_stops_a_sum_that_wraps_256_bits() {
    stopped_by(Family::NoOverflow, unlimited(), &[pay(power_of_two(255)); 2], AS_IT_IS);
}

#[test]
fn maximum_stops_one_unit_over() {
    let events = [pay(units(100_000_001))];
    stopped_by(Family::Maximum, policy(), &events, AS_IT_IS);
    let witness = |witness: &mut Witness| witness.under_max.carries[ROWS - 1] = ZERO;
    stopped_by(Family::Maximum, policy(), &events, Forgery { witness, ..AS_IT_IS });
}

#[test]
fn minimum_stops_one_unit_under() {
    let events = [pay(units(49_999_999))];
    stopped_by(Family::Minimum, at_least(dollars(50)), &events, AS_IT_IS);
    let witness = |witness: &mut Witness| witness.over_min.carries[ROWS - 1] = ZERO;
    stopped_by(Family::Minimum, at_least(dollars(50)), &events, Forgery { witness, ..AS_IT_IS });
}
