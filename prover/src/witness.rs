//! Tree 2. Nothing here judges the table: a violating one gets a witness too, and the constraints refuse it.

use std::array::from_fn;

use stwo::core::fields::m31::M31;

use crate::columns::{Column, ROWS, TAIL, Table, column, word_at};
use crate::statement::{Kind, LIMB_BITS, LIMBS, RECIPIENTS, Statement, Word};

/// What the prover says about each event.
pub struct Claims {
    /// The event is from the account.
    pub mine: Column,
    /// The event is the account's transfer to this recipient.
    pub pays: [Column; RECIPIENTS],
    /// The event is a DELEGATECALL in the asset's storage.
    pub in_asset: Column,
    /// The event is a DELEGATECALL from the account to its declared implementation.
    pub in_account: Column,
    /// The inverse of `from - account` on one limb where they differ: the evidence for "not mine".
    pub inverse: Column,
}

impl Claims {
    pub fn of(statement: &Statement, table: &Table) -> Self {
        let (from, to) = (|row| word_at(&table.from, row), |row| word_at(&table.to, row));
        let mine = |row| from(row) == statement.account;
        let slot = |row| statement.recipients.iter().position(|&recipient| recipient == to(row)).unwrap_or(0);
        let needs_exemption = |row| table.is(Kind::Delegate, row) && !statement.allow_delegatecall;
        let runs_implementation = |row| statement.has_implementation() && to(row) == statement.implementation;
        let differing_limb = |row| (0..LIMBS).find(|&limb| from(row).0[limb] != statement.account.0[limb]);
        Self {
            mine: column(mine),
            pays: from_fn(|j| column(|row| table.is(Kind::Transfer, row) && mine(row) && slot(row) == j)),
            in_asset: column(|row| needs_exemption(row) && from(row) == statement.asset),
            in_account: column(|row| needs_exemption(row) && mine(row) && runs_implementation(row)),
            inverse: column(|row| match differing_limb(row) {
                Some(limb) if limb == row % LIMBS => difference(statement, table, row).inverse().0,
                _ => 0,
            }),
        }
    }
}

fn difference(statement: &Statement, table: &Table, row: usize) -> M31 {
    table.from[row] - M31::from(u32::from(statement.account.0[row % LIMBS]))
}

/// The limbs of a 256-bit result, and the carry out of each.
pub struct Carried {
    pub limbs: Column,
    pub carries: Column,
}

impl Carried {
    fn zero() -> Self {
        Self { limbs: column(|_| false), carries: column(|_| false) }
    }

    fn carry_into(&self, row: usize) -> u32 {
        if row.is_multiple_of(LIMBS) { 0 } else { self.carries[row - 1].0 }
    }

    /// What the account has paid, up to and including each event.
    pub fn running_sum(table: &Table, claims: &Claims) -> Self {
        let mut sum = Self::zero();
        for row in 0..ROWS {
            let before = row.checked_sub(LIMBS).map_or(0, |earlier| sum.limbs[earlier].0);
            let paid: u32 = claims.pays.iter().map(|pays| (pays[row] * table.amount[row]).0).sum();
            let total = before + paid + sum.carry_into(row);
            (sum.limbs[row], sum.carries[row]) = (M31::from(total % (1 << LIMB_BITS)), M31::from(total >> LIMB_BITS));
        }
        sum
    }

    /// `high - low`, on the last event's rows. Where `low` is the greater, the last carry is 1.
    fn slack(low: Word, high: Word) -> Self {
        let mut slack = Self::zero();
        for (limb, row) in (TAIL..ROWS).enumerate() {
            let (high, taken) = (u32::from(high.0[limb]), u32::from(low.0[limb]) + slack.carry_into(row));
            let carry = u32::from(taken > high);
            (slack.limbs[row], slack.carries[row]) = (M31::from(high + (carry << LIMB_BITS) - taken), M31::from(carry));
        }
        slack
    }
}

pub type Bits = [Column; LIMB_BITS];

pub fn bits_of(limbs: &Column) -> Bits {
    from_fn(|bit| column(|row| (limbs[row].0 >> bit) & 1))
}

pub struct Witness {
    pub claims: Claims,
    /// Becomes 1 from the limb that `inverse` marks.
    pub differs: Column,
    pub sum: Carried,
    pub amount_bits: Bits,
    pub sum_bits: Bits,
    pub under_max: Slack,
    pub over_min: Slack,
}

/// The distance from the total to a bound.
pub struct Slack {
    pub bits: Bits,
    pub carries: Column,
}

impl Witness {
    pub fn of(statement: &Statement, table: &Table) -> Self {
        let claims = Claims::of(statement, table);
        let sum = Carried::running_sum(table, &claims);
        Self::complete(statement, table, claims, sum)
    }

    /// Adds the columns that follow from the claims and the sum.
    pub fn complete(statement: &Statement, table: &Table, claims: Claims, sum: Carried) -> Self {
        let marked = |row: usize| (difference(statement, table, row) * claims.inverse[row]).0;
        let slack = |low, high| {
            let Carried { limbs, carries } = Carried::slack(low, high);
            Slack { bits: bits_of(&limbs), carries }
        };
        let total = word_at(&sum.limbs, TAIL);
        Self {
            differs: column(|row| (row - row % LIMBS..=row).map(marked).sum::<u32>()),
            amount_bits: bits_of(&table.amount),
            sum_bits: bits_of(&sum.limbs),
            under_max: slack(total, statement.max),
            over_min: slack(statement.min, total),
            claims,
            sum,
        }
    }

    /// In the order in which the AIR reads them.
    pub fn into_columns(self) -> Vec<Column> {
        let Self { claims, differs, sum, amount_bits, sum_bits, under_max, over_min } = self;
        let mut columns = vec![claims.mine];
        columns.extend(claims.pays);
        columns.extend([claims.in_asset, claims.in_account, claims.inverse, differs, sum.limbs]);
        columns.extend([sum.carries, under_max.carries, over_min.carries]);
        columns.extend([amount_bits, sum_bits, under_max.bits, over_min.bits].into_iter().flatten());
        columns
    }
}
