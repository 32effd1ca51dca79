// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {Reasons} from "../../libraries/Reasons.sol";
import {Record} from "../../libraries/Record.sol";
import {Window} from "../../libraries/Window.sol";
import {Budget, Period, Slice} from "../../types/Conditions.sol";
import {Funds} from "../../types/Decision.sol";
import {Limits} from "../../types/Mandate.sol";
import {GrantView} from "../../types/Views.sol";
import {Vm, VM} from "../Vm.t.sol";
import {World} from "./World.t.sol";

/// @notice Naive books of everything that happened, kept apart from the Covenant's, and the checks against them.
abstract contract Ledger is World {
    struct Spend {
        uint256 time;
        uint256 usd;
        uint32 grant;
    }

    struct KnownGrant {
        address key;
        uint32 parent;
        uint56 budget;
        bool revoked;
    }

    /// @dev The one grant that has a budget by period.
    uint32 internal constant BUDGETED_GRANT = 2;

    /// @notice By invariant, from 1: the first breach seen in the middle of a step.
    mapping(uint256 invariant => string) public breach;
    uint256 public allowed;
    uint256 public denied;
    uint256 public held;
    /// @notice Every reason that any decision gave.
    uint32 public reasonsSeen;
    /// @notice Payments that a budget denied. No other rule here gives a decision grounds.
    uint256 public overBudget;

    Spend[] internal spends;
    /// @dev By id. The first is unused.
    KnownGrant[] internal grants;
    Limits internal mandateLimits;
    Limits internal ownerLimits;
    uint32 internal version;
    uint256[3] internal inVault;
    bool[3] internal seized;
    mapping(uint256 token => mapping(address payee => uint256)) internal paidTo;
    /// @dev Zero is no budget. A grant's account is its number.
    mapping(Slice => mapping(address account => mapping(Period => uint256))) internal budgetOn;
    /// @dev By `tallyOf`. Nothing is ever reset: each period has a tally of its own.
    mapping(bytes32 tally => uint256) internal tallies;
    mapping(bytes32 intent => bool) private executed;
    Record.Head private head;

    function checkBooks() external view {
        for (uint256 i; i < tokens.length; ++i) {
            Funds memory funds = vault.fundsOf(address(tokens[i]));
            require(seized[i] || funds.balance >= funds.book, "a balance is under its book");
        }
    }

    function checkBalances() external view {
        for (uint256 i; i < tokens.length; ++i) {
            require(tokens[i].balanceOf(address(vault)) == inVault[i], "the Vault's balance is unexplained");
            for (uint256 j; j <= PAYEES; ++j) {
                require(tokens[i].balanceOf(payee(j)) == paidTo[i][payee(j)], "a payee's balance is unexplained");
            }
        }
    }

    /// @dev The window counts all of the last 24 hours, and nothing older than 25.
    function checkCharges() external view {
        (Window.Meter memory meter, Window.Group[] memory groups) = covenant.usage();
        (uint256 dayUsd, uint256 dayActions) = (meter.spent - meter.spentExpired, meter.actions - meter.actionsExpired);
        (uint256 usd, uint256 actions) = spentIn(24 hours, 0);
        require(dayUsd >= usd && dayActions >= actions, "the window forgot a spend");
        (usd, actions) = spentIn(25 hours, 0);
        require(dayUsd <= usd && dayActions <= actions && groups.length <= 25, "the window kept a spend too long");
        (usd, ) = spentIn(clock, 0);
        require(meter.spent == usd, "the total is wrong");
        for (uint32 id = 1; id < grants.length; ++id) {
            (GrantView memory grant, , ) = covenant.grantOf(id);
            (usd, ) = spentIn(clock, id);
            require(grant.spent == usd, "a grant's charge is wrong");
        }
    }

    function checkCounters() external view {
        checkCounters(covenant.mandateDetails().budgets, 0);
        checkCounters(covenant.grantDetails(BUDGETED_GRANT).budgets, BUDGETED_GRANT);
    }

    function checkVersion() external view {
        require(covenant.status().terms.version == version, "the version missed a change of rules");
    }

    function checkRecord() external view {
        require(keccak256(abi.encode(covenant.status().head)) == keccak256(abi.encode(head)), "the head is wrong");
    }

    function checkApprovals() external view {
        for (uint256 i; i < tokens.length; ++i) {
            require(tokens[i].allowance(address(vault), address(router)) == 0, "the router kept an approval");
        }
    }

    /// @notice Takes everything out. The caller discards the result.
    function withdrawAll() external {
        for (uint256 i; i < tokens.length; ++i) withdraw(i, inVault[i]);
    }

    function withdraw(uint256 token, uint256 amount) internal {
        bytes memory call = abi.encodeCall(vault.withdraw, (address(tokens[token]), OWNER, amount));
        uint256 before = tokens[token].balanceOf(OWNER);
        attempt(OWNER, address(vault), call);
        expect(8, tokens[token].balanceOf(OWNER) == before + amount, "the owner could not withdraw");
        inVault[token] -= amount;
    }

    function expect(uint256 invariant, bool holds, string memory otherwise) internal {
        if (!holds && bytes(breach[invariant]).length == 0) breach[invariant] = otherwise;
    }

    /// @notice Sends an intent as its grant's key, and holds the decision against its preview.
    /// @return Whether it was allowed.
    function decide(uint32 grant, bytes memory preview, bytes memory call) internal returns (bool) {
        (bool previewed, bytes memory forecast) = address(covenant).staticcall(preview);
        bytes32 before = moneyAndCharges(grant);
        VM.prank(grants[grant].key, grants[grant].key);
        (bool decided, bytes memory reply) = address(covenant).call(call);
        expect(7, decided == hasStanding(grant), "standing was misjudged");
        expect(6, previewed == decided, "only one of preview and call reverted");
        if (!previewed || !decided) return false;

        (bytes32 intent, uint32 expected, ) = abi.decode(forecast, (bytes32, uint32, uint256));
        uint32 reasons = abi.decode(reply, (uint32));
        expect(6, reasons == expected, "the preview differed");
        reasonsSeen |= reasons;
        if (reasons != 0) {
            if (reasons & ~Reasons.HOLDS == 0) held += 1;
            else denied += 1;
            expect(5, moneyAndCharges(grant) == before, "a refused intent moved or charged something");
            return false;
        }
        allowed += 1;
        expect(3, !executed[intent], "an intent executed twice");
        expect(3, covenant.markOf(intent).approvedUntil == 0, "an approval outlived its intent");
        executed[intent] = true;
        return true;
    }

    /// @notice Notes a spend, and holds it against the caps now in force.
    function charge(uint32 grant, uint256 usd) internal {
        if (usd == 0) return;
        spends.push(Spend(clock, usd, grant));
        (uint256 spent, uint256 actions) = spentIn(24 hours, 0);
        expect(4, usd <= Math.min(mandateLimits.perAction, ownerLimits.perAction), "over the cap on one action");
        expect(4, spent <= Math.min(mandateLimits.perDay, ownerLimits.perDay), "over the daily cap");
        expect(4, actions <= Math.min(mandateLimits.actionsPerDay, ownerLimits.actionsPerDay), "over the count");
        (spent, ) = spentIn(clock, 0);
        expect(4, spent <= Math.min(mandateLimits.total, ownerLimits.total), "over the total");
        for (uint32 id = grant; id != 0; id = grants[id].parent) {
            (spent, ) = spentIn(clock, id);
            expect(4, spent <= grants[id].budget, "a subtree outspent its root");
            chargeSlice(Slice.Grant, address(uint160(id)), usd);
        }
        chargeSlice(Slice.Everything, address(0), usd);
    }

    /// @notice Notes a spend on one slice, and holds it against that slice's budgets.
    function chargeSlice(Slice slice, address account, uint256 usd) internal {
        for (uint256 i; i <= uint256(Period.Week) && usd != 0; ++i) {
            uint256 spent = tallies[tallyOf(slice, account, Period(i))] += usd;
            uint256 amount = budgetOn[slice][account][Period(i)];
            expect(9, amount == 0 || spent <= amount, "over a budget");
        }
    }

    /// @dev For days and weeks, in UTC. The first day of 1970 was a Thursday.
    function tallyOf(Slice slice, address account, Period period) internal view returns (bytes32) {
        uint256 day = clock / 1 days;
        return keccak256(abi.encode(slice, account, period, period == Period.Day ? day : (day + 3) / 7));
    }

    function foldRecord() internal {
        Vm.Log[] memory logs = VM.getRecordedLogs();
        for (uint256 i; i < logs.length; ++i) {
            if (logs[i].emitter != address(covenant)) continue;
            bytes memory entry = abi.decode(logs[i].data, (bytes));
            bytes14 opening = bytes14(abi.encodePacked(head.count + 1, head.lastBlock, clock));
            expect(8, bytes14(entry) == opening, "an entry has the wrong number, back-pointer or time");
            if (uint8(entry[14]) == uint8(Record.Kind.PaymentWithGrounds)) overBudget += 1;
            bytes22 hash = bytes22(keccak256(abi.encode(head.hash, logs[i].topics[1], keccak256(entry))));
            head = Record.Head(hash, head.count + 1, height);
        }
    }

    function hasStanding(uint32 id) internal view returns (bool) {
        while (id != 0 && !grants[id].revoked) id = grants[id].parent;
        return id == 0;
    }

    /// @param root The subtree to count, or zero for all.
    function spentIn(uint256 period, uint32 root) internal view returns (uint256 usd, uint256 actions) {
        for (uint256 i; i < spends.length; ++i) {
            uint32 id = spends[i].grant;
            while (id != 0 && id != root) id = grants[id].parent;
            if (id == root && clock < spends[i].time + period) (usd, actions) = (usd + spends[i].usd, actions + 1);
        }
    }

    function checkCounters(Budget[] memory budgets, uint32 grant) private view {
        require(budgets.length != 0, "the budgets are gone");
        for (uint256 i; i < budgets.length; ++i) {
            address account = grant == 0 ? budgets[i].account : address(uint160(grant));
            uint256 spent = tallies[tallyOf(budgets[i].slice, account, budgets[i].period)];
            require(budgets[i].spent == spent, "a counter is wrong");
        }
    }

    function moneyAndCharges(uint32 id) private view returns (bytes32 digest) {
        (Window.Meter memory meter, ) = covenant.usage();
        (GrantView memory grant, , ) = covenant.grantOf(id);
        digest = keccak256(abi.encode(meter, grant.spent));
        for (uint256 i; i < tokens.length; ++i)
            digest = keccak256(abi.encode(digest, vault.fundsOf(address(tokens[i]))));
    }
}
