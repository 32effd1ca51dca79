// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Payments} from "../contracts/libraries/Payments.sol";
import {Reasons} from "../contracts/libraries/Reasons.sol";
import {Record} from "../contracts/libraries/Record.sol";
import {Repeats} from "../contracts/libraries/Repeats.sol";
import {Basis} from "../contracts/libraries/Basis.sol";
import {Period} from "../contracts/types/Conditions.sol";
import {Decision, Funds} from "../contracts/types/Decision.sol";
import {Payout} from "../contracts/types/Intents.sol";
import {Limits} from "../contracts/types/Mandate.sol";
import {Counter, Payee, Standing, State} from "../contracts/types/State.sol";
import {Paid} from "../contracts/types/Views.sol";
import {Cursor} from "../contracts/libraries/Writer.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Shipped} from "./base/Shipped.sol";

/// @notice A decision's entry has the fields of docs/record.md, in that order, and loses no bit of an amount.
/// @dev The limits, the counters and the head are any. Each figure of the decision is any that its field can hold.
/// @custom:halmos --default-array-lengths 2 --default-bytes-lengths 65
contract Entries {
    State private s;

    function setUp() external {
        Shipped.install("Calendar");
        SVM.enableSymbolicStorage(address(this));
        VM.warp(SVM.createUint(32, "time"));
    }

    /// @notice With and without grounds and a failed budget, and at both widths.
    /// @dev A failed budget's period is one whose end is fixed. `Periods` has the others' ends.
    /// @custom:halmos --solver-timeout-branching 10s
    function check_basis(bool isNarrow) external view {
        Decision memory d = anyDecision();
        d.usd = SVM.createUint(isNarrow ? 88 : 256, "usd");
        (d.causes, d.stablecoinsUsd, d.portfolioUsd) = (any(16), any(64), any(64));
        d.failedBudget = (any(168) << 8) | uint8(Period.Month);
        uint32 endsAt = s.fixedEnds[Period.Month].time;
        VM.assume(block.timestamp < endsAt);

        uint256 width = isNarrow ? 88 : 256;
        (bytes memory entry, Cursor end) = Basis.begin(s, d, Record.Kind.Trade, Record.Kind.TradeWithGrounds, width, 0);

        bytes memory grounds;
        if (d.causes != 0 || d.stablecoinsUsd != 0 || d.portfolioUsd != 0) {
            grounds = abi.encodePacked(uint16(d.causes), uint64(d.stablecoinsUsd), uint64(d.portfolioUsd));
        }
        if (d.causes % 2 == 1) {
            Counter storage counter = s.counters[d.failedBudget];
            uint56 spent = block.timestamp < counter.endsAt ? counter.spent : 0;
            grounds = abi.encodePacked(grounds, uint176(d.failedBudget), counter.amount, spent, endsAt);
        }
        bytes memory expected = bytes.concat(header(grounds.length == 0 ? 2 : 22), grounds, basis(d, isNarrow));
        assert(keccak256(end.finish(entry)) == keccak256(expected));
    }

    /// @notice A whole payment of two payouts, by the hash that it leaves on the record.
    /// @dev As in `Payments.checkPayouts`, a valid basket's amount is the sum of its payouts.
    function check_payment(Payout[] calldata payouts, bytes calldata pass, Payments.Facts memory facts) external {
        Decision memory d = anyDecision();
        d.usd = any(256);
        bool isValid = d.reasons & Reasons.INVALID_AMOUNT == 0;
        (uint256 first, uint256 second) = (payouts[0].amount, payouts[1].amount);
        if (isValid) {
            VM.assume(first < 2 ** 128 && second < 2 ** 128);
            facts.amount = first + second;
        }
        Funds memory funds = facts.funds;
        bool isNarrow = isValid && fits(facts.amount) && fits(d.usd);
        isNarrow = isNarrow && fits(funds.balance) && fits(funds.book) && fits(funds.withdrawn);

        bytes memory entry = bytes.concat(header(35), bytes18(0), basis(d, isNarrow), bytes20(facts.token));
        entry = bytes.concat(entry, amount(funds.balance, isNarrow), amount(funds.book, isNarrow));
        entry = abi.encodePacked(entry, amount(funds.withdrawn, isNarrow), facts.paidMask, uint32(2));
        for (uint256 i; i < 2; ++i) {
            entry = abi.encodePacked(entry, payouts[i].payee, amount(payouts[i].amount, isNarrow));
        }
        entry = bytes.concat(entry, "extra", facts.guarded ? pass : pass[:0]);
        bytes32 previous = s.head.hash;

        Payments.recordWith(s, Record.Kind.TabPayment, payouts, "extra", pass, d, facts);
        assert(s.head.hash == bytes22(keccak256(abi.encodePacked(previous, d.intent, keccak256(entry)))));
    }

    function header(uint8 kind) private view returns (bytes memory) {
        VM.assume(s.head.count < type(uint40).max);
        return abi.encodePacked(s.head.count + 1, s.head.lastBlock, uint32(block.timestamp), kind);
    }

    function basis(Decision memory d, bool isNarrow) private view returns (bytes memory written) {
        Limits memory limits = s.limits;
        written = abi.encodePacked(uint8(isNarrow ? 11 : 32), d.grant, d.nonce, d.deadline, d.mandateVersion);
        written = abi.encodePacked(written, d.evidence, limits.perAction, limits.perDay, limits.total);
        written = abi.encodePacked(written, limits.approvalAbove, limits.actionsPerDay);
        written = abi.encodePacked(written, uint56(d.dayUsd), uint16(d.dayActions), uint56(d.totalUsd));
        written = abi.encodePacked(written, uint56(d.reach.room), uint32(d.reasons), amount(d.usd, isNarrow));
    }

    function amount(uint256 value, bool isNarrow) private pure returns (bytes memory) {
        assert(!isNarrow || fits(value));
        return isNarrow ? abi.encodePacked(uint88(value)) : abi.encodePacked(value);
    }

    function anyDecision() private pure returns (Decision memory d) {
        (d.intent, d.evidence) = (bytes32(any(256)), bytes32(any(256)));
        (d.grant, d.nonce) = (uint32(any(32)), uint32(any(32)));
        (d.deadline, d.mandateVersion) = (uint32(any(32)), uint32(any(32)));
        (d.dayUsd, d.dayActions, d.totalUsd, d.reach.room, d.reasons) = (any(56), any(16), any(56), any(56), any(32));
    }

    function any(uint256 bits) private pure returns (uint256) {
        return SVM.createUint(bits, "figure");
    }

    function fits(uint256 value) private pure returns (bool) {
        return value <= type(uint88).max;
    }
}

/// @notice The five fields that `Repeats` packs into 232 bits all come back, from a payee's slot or a spilled one.
contract RepeatSlots {
    State private s;

    struct Made {
        bytes32 fingerprint;
        uint24 window;
        uint32 time;
        uint40 blockNumber;
        uint40 entry;
    }

    /// @dev From any slot and any spilled payments. The window ends before 2^32. Only a listed payee is on the list.
    function check_repeats(Made memory made, Payee memory payee, uint32 later, uint24 laterWindow) external {
        VM.assume(made.entry > 0 && later >= made.time && uint256(made.time) + made.window < 2 ** 32);
        address account = address(bytes20("payee"));
        if (payee.standing == Standing.Listed) s.mandate.payees.push(account);
        else delete s.mandate.payees;
        SVM.enableSymbolicStorage(address(this));
        (s.payees[account], s.head.count) = (payee, made.entry - 1);
        uint256 print = uint96(bytes12(made.fingerprint));
        // A payee that leaves the list has its slot emptied.
        VM.assume(payee.standing == Standing.Listed || (payee.latest == 0 && print != 0));

        VM.warp(made.time);
        VM.roll(made.blockNumber);
        Repeats.remember(s, termsWith(made.window), account, Repeats.printOf(made.fingerprint));
        assert(s.payees[account].standing == payee.standing && s.payees[account].periods == payee.periods);

        Paid memory paid = Repeats.lastPaid(s, made.fingerprint);
        assert(paid.time == made.time && paid.blockNumber == made.blockNumber && paid.entry == made.entry);
        VM.warp(later);
        uint256 since = later - made.time;
        bool isRepeat = Repeats.isRepeat(s, termsWith(laterWindow), account, print);
        assert(isRepeat == (since < made.window && since < laterWindow));
    }

    function termsWith(uint24 window) private view returns (Decision memory decision) {
        (decision.repeatWindow, decision.spilledUntil) = (window, s.terms.spilledUntil);
    }
}
