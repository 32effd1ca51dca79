// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

enum Period {
    Day,
    Week,
    Month,
    Quarter,
    Year,
    Life
}

enum Slice {
    Everything,
    Grant,
    Payee,
    Unlisted,
    Stock
}

/// @notice Dollars for each period, on one slice of spending.
struct Budget {
    Slice slice;
    /// The payee or the stock. Otherwise zero.
    address account;
    Period period;
    uint56 amount;
    /// What is spent in the period that ends at `endsAt`. In a call it can only raise the counter, and only until then.
    uint56 spent;
    uint32 endsAt;
}

/// @notice From `since` on, local time is `offset` minutes ahead of UTC.
struct ClockChange {
    uint32 since;
    int16 offset;
}

struct Zone {
    /// For people. The contract only looks the offsets up.
    string name;
    /// Until the first change.
    int16 offset;
    ClockChange[] changes;
}

/// @notice Bit 0 of `weekdays` is Monday, and no bit is no rule. `from` and `to` are minutes after local midnight.
struct Hours {
    uint8 weekdays;
    uint16 from;
    uint16 to;
}

enum Unlisted {
    Denied,
    Held,
    Allowed
}

enum Sales {
    Charged,
    Free,
    Ask,
    Never
}

/// @notice The rules that a mandate can add, besides its budgets. All zero is all off. docs/budgets.md defines each.
struct Conditions {
    Zone zone;
    Hours openHours;
    bool marketHoursOnly;
    Unlisted unlisted;
    /// The most that one payment may send to unlisted payees.
    uint56 unlistedPerPayment;
    uint56 reserve;
    uint16 shareBps;
    Sales sales;
    bool requireReference;
}

struct Name {
    address account;
    string name;
}
