//! A good proof says one thing only.

use std::panic::catch_unwind;
use std::sync::LazyLock;

use stwo::core::fields::m31::{M31, P};
use stwo::core::pcs::PcsConfig;

use super::*;
use crate::air::Air;
use crate::columns::{Column, Table, selectors};
use crate::stark::{CONFIG, Proof, Prover, Root, SELECTORS_ROOT, encode};
use crate::statement::MAX_EVENTS;
use crate::witness::Witness;
use crate::{Invalid, commit, prove, verify};

fn through_a_proxy() -> [Event; 2] {
    [delegate(USDC, CODE), pay(dollars(80))]
}

static GOOD: LazyLock<(Root, Vec<u8>)> = LazyLock::new(|| prove(&policy(), &through_a_proxy()).unwrap());

fn verify_bytes(bytes: &[u8]) -> Result<(), Invalid> {
    catch_unwind(|| verify(&policy(), &GOOD.0, bytes)).unwrap_or(Err(Invalid::Encoding))
}

fn verify_edited(edit: fn(&mut Proof)) -> Result<(), Invalid> {
    let mut proof = postcard::from_bytes(&GOOD.1).unwrap();
    edit(&mut proof);
    verify_bytes(&encode(&proof))
}

fn verify_made_with(config: PcsConfig, selectors: Vec<Column>, events: &[Event]) -> Result<(), Invalid> {
    let table = Table::of(events).unwrap();
    let mut witness = Witness::of(&policy(), &table);
    witness.under_max.carries.fill(M31(0));
    let proof = Prover::new(config).prove(Air::new(&policy()), selectors, table, witness).unwrap();
    verify(&policy(), &proof.commitments[1].0, &encode(&proof))
}

#[test]
fn a_good_proof_verifies_under_the_commitment_of_its_table() {
    assert_eq!(commit(&through_a_proxy()), Some(GOOD.0));
    assert_eq!(verify_bytes(&GOOD.1), Ok(()));
}

#[test]
fn a_full_table_proves_an_exact_amount_and_one_more_event_is_refused() {
    let statement = Statement { min: power_of_two(255), max: power_of_two(255), ..policy() };
    let mut events = vec![Event { to: LANDLORD, ..pay(power_of_two(249)) }; MAX_EVENTS];
    let (commitment, proof) = prove(&statement, &events).unwrap();
    assert_eq!(verify(&statement, &commitment, &proof), Ok(()));

    events.push(pay(Word::ZERO));
    assert_eq!((commit(&events), prove(&statement, &events)), (None, None));
}

#[test]
fn the_pinned_root_is_that_of_the_selectors() {
    assert_eq!(Prover::new(CONFIG).tree(selectors()).commitment.root().0, SELECTORS_ROOT);
}

#[test]
fn the_parameters_give_over_100_conjectured_bits() {
    assert_eq!(CONFIG.security_bits(), 108);
}

#[test]
fn every_public_value_is_bound() {
    let edits: [fn(&mut Statement); 14] = [
        |s| s.labels[0].0[15] ^= 1,
        |s| s.labels[1].0[0] ^= 1,
        |s| s.labels[2].0[0] ^= 1,
        |s| s.labels[3].0[15] ^= 1,
        |s| s.account = STRANGER,
        |s| s.asset = STRANGER,
        |s| s.recipients[0] = STRANGER,
        |s| s.recipients[1] = STRANGER,
        |s| s.recipients[2] = STRANGER,
        |s| s.recipients[3] = STRANGER,
        |s| s.implementation = CODE,
        |s| s.min = units(1),
        |s| s.max = dollars(101),
        |s| s.allow_delegatecall = true,
    ];
    for (index, edit) in edits.iter().enumerate() {
        let mut statement = policy();
        edit(&mut statement);
        assert_eq!(verify(&statement, &GOOD.0, &GOOD.1), Err(Invalid::Stark), "edit {index}");
        assert!(statement.transcript().ne(policy().transcript()), "edit {index}");
    }
}

#[test]
fn another_table_cannot_stand_behind_a_proof() {
    let other = commit(&[pay(dollars(200))]).unwrap();
    assert_eq!(verify(&policy(), &other, &GOOD.1), Err(Invalid::Commitment));

    let mut relabelled: Proof = postcard::from_bytes(&GOOD.1).unwrap();
    relabelled.0.commitments[1].0 = other;
    assert_eq!(verify(&policy(), &other, &encode(&relabelled)), Err(Invalid::Stark));
}

#[test]
fn a_zeroed_tail_selector_proves_an_overspend_and_is_rejected() {
    let mut selectors = selectors();
    selectors.last_mut().unwrap().fill(M31(0));
    assert_eq!(verify_made_with(CONFIG, selectors, &[pay(dollars(200))]), Err(Invalid::Selectors));
}

#[test]
fn weaker_parameters_are_rejected() {
    let mut few_queries = CONFIG;
    few_queries.fri_config.n_queries = 23;
    for config in [PcsConfig::default(), PcsConfig { pow_bits: 0, ..CONFIG }, few_queries] {
        assert_eq!(verify_made_with(config, selectors(), &[]), Err(Invalid::Parameters));
    }
}

#[test]
fn only_one_encoding_is_accepted() {
    let edits: [fn(&mut Proof); 5] = [
        |proof| proof.0.queried_values[1][1][0].0 += P,
        |proof| proof.0.sampled_values[1][1][0].0.0.0 += P,
        |proof| proof.0.fri_proof.first_layer.fri_witness[0].0.0.0 += P,
        |proof| proof.0.fri_proof.last_layer_poly[0].0.0.0 += P,
        |proof| proof.0.commitments.push(Default::default()),
    ];
    for edit in edits {
        assert_eq!(verify_edited(edit), Err(Invalid::Encoding));
    }
    assert_eq!(verify_bytes(&[&GOOD.1[..], &[0]].concat()), Err(Invalid::Encoding));

    // The last byte is the last layer's log size. On 32 bits, 1 << 32 would pass for 1.
    assert_eq!(verify_bytes(&[&GOOD.1[..GOOD.1.len() - 1], &[32]].concat()), Err(Invalid::Encoding));
}

#[test]
fn extra_or_missing_parts_are_rejected() {
    let edits: [fn(&mut Proof); 5] = [
        |proof| proof.0.sampled_values[0][0].push(Default::default()),
        |proof| proof.0.sampled_values[2].push(vec![]),
        |proof| proof.0.queried_values[2][0].push(M31(0)),
        |proof| proof.0.decommitments[1].hash_witness.push(Default::default()),
        |proof| drop(proof.0.fri_proof.inner_layers.pop()),
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        assert!(verify_edited(edit).is_err(), "edit {index}");
    }
}

#[test]
fn changed_and_cut_bytes_are_rejected() {
    for at in (0..200).chain((200..GOOD.1.len()).step_by(211)) {
        let mut changed = GOOD.1.clone();
        changed[at] ^= 1 << (at % 8);
        assert!(verify_bytes(&changed).is_err(), "byte {at} changed");
        assert_eq!(verify_bytes(&GOOD.1[..at]), Err(Invalid::Encoding), "cut at {at}");
    }
}
