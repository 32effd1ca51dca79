mod binding;
mod forgeries;

use std::array::from_fn;

use crate::statement::{LIMB_BITS, LIMBS};
use crate::{Event, Kind, Statement, Word};

const fn address(limb: u16) -> Word {
    Word([limb, limb, limb, limb, limb, limb, limb, limb, limb, limb, 0, 0, 0, 0, 0, 0])
}

const ACCOUNT: Word = address(0xaaaa);
const USDC: Word = address(0x1111);
const SHOP: Word = address(0x2222);
const LANDLORD: Word = address(0x3333);
const STRANGER: Word = address(0x4444);
const CODE: Word = address(0x5555);

fn units(value: u128) -> Word {
    Word(from_fn(|limb| value.checked_shr((limb * LIMB_BITS) as u32).unwrap_or(0) as u16))
}

fn dollars(value: u128) -> Word {
    units(value * 1_000_000)
}

fn power_of_two(exponent: usize) -> Word {
    Word(from_fn(|limb| u16::from(limb == exponent / LIMB_BITS) << (exponent % LIMB_BITS)))
}

/// At most 100 USDC, to the shop or the landlord, and no DELEGATECALL.
fn policy() -> Statement {
    Statement {
        labels: [units(1), units(56), Word::ZERO, units(2)],
        account: ACCOUNT,
        asset: USDC,
        recipients: [SHOP, LANDLORD, SHOP, SHOP],
        implementation: Word::ZERO,
        min: Word::ZERO,
        max: dollars(100),
        allow_delegatecall: false,
    }
}

fn unlimited() -> Statement {
    Statement { max: Word([u16::MAX; LIMBS]), ..policy() }
}

fn pay(amount: Word) -> Event {
    Event { kind: Kind::Transfer, token: USDC, from: ACCOUNT, to: SHOP, amount }
}

fn delegate(from: Word, to: Word) -> Event {
    Event { kind: Kind::Delegate, token: Word::ZERO, from, to, amount: Word::ZERO }
}
