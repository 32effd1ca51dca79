// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../contracts/interfaces/ICovenant.sol";
import {Budgets} from "../contracts/libraries/Budgets.sol";
import {Hashes} from "../contracts/libraries/Hashes.sol";
import {TabCode} from "../contracts/libraries/TabCode.sol";
import {Period, Slice} from "../contracts/types/Conditions.sol";
import {TabPayment} from "../contracts/types/Intents.sol";
import {Counter, TabCharge, TabState} from "../contracts/types/State.sol";
import {Branchless} from "./base/Branchless.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Shipped} from "./base/Shipped.sol";
import {Spending} from "./base/Spending.sol";

/// @notice A tab notes no more than it was charged, and its closing gives back no more than it noted.
/// @custom:halmos --loop 16
/// @custom:driver
contract TabCredits is Spending {
    using Branchless for bool;

    uint256 private constant LEFT = 30;

    address private tab;

    function setUp() public override {
        super.setUp();
        tab = TabCode.create(Shipped.addressOf("Tab"), address(DOLLAR), PAYEE);
        s.tabs[tab] = TabState(CHILD, 0, NEVER, true, spent(), 0, 1);
        (s.openTabs, s.periodsUsed) = (1, MONTHLY);
    }

    /// @dev What it has noted for the payee's budget may be of an earlier period.
    /// @custom:halmos --solver-timeout-branching 20ms
    function check_fundTab() external proves {
        uint256 amount = SVM.createUint(64, "amount");
        VM.assume(amount != 0);
        TabPayment memory intent = TabPayment(paymentOf(anyHeader(), amount), tab);
        for (uint256 i; i < 2; ++i) s.tabCharges[tab][budgetKeys[i]].endsAt = NEVER;
        TabCharge[3] memory noted;
        for (uint256 i; i < 3; ++i) noted[i] = s.tabCharges[tab][budgetKeys[i]];
        uint256 charged = s.tabs[tab].chargedUsd;
        Case memory c = anyCase(
            Hashes.ofTabPayment(this.hashOf(intent.payment), tab),
            intent.payment.header,
            usdOf(amount)
        );

        uint256 reasons = send(AGENT, abi.encodeCall(ICovenant.fundTab, (intent, "", "")));

        uint256 moved = leftVault(DOLLAR);
        claim((moved == 0).or(moved == amount).and(DOLLAR.balanceOf(tab) == moved));
        claimAccounted(c, reasons, moved != 0, usdOf(moved));
        claimNoted(charged, noted, moved);
    }

    /// @dev The tab has noted anything for one slice in turn, and nothing for the others.
    function check_closeTab() external proves {
        uint256 key = anySlice();
        DOLLAR.set(tab, LEFT);
        (Tally memory old, uint56 charged) = (tally(), s.tabs[tab].chargedUsd);
        (Counter memory counter, TabCharge memory noted) = (s.counters[key], s.tabCharges[tab][key]);

        send(AGENT, abi.encodeCall(ICovenant.closeTab, tab));

        Tally memory later = tally();
        uint56 credit = uint56((charged < usdOf(LEFT)).pick(charged, usdOf(LEFT)));
        claim((later.usd[0] == old.usd[0]).and(later.actions == old.actions).and(DOLLAR.balanceOf(tab) == 0));
        unchecked {
            claim(s.tabs[tab].chargedUsd == charged - credit);
            for (uint256 i = 1; i <= 3; ++i) claim(later.usd[i] == old.usd[i] - credit);

            uint56 back = counter.spent - s.counters[key].spent;
            claim((back <= credit).and(back <= counter.spent).and(back <= noted.usd));
            claim((s.tabCharges[tab][key].usd == noted.usd - back).and((back == 0).or(block.timestamp < noted.endsAt)));
        }
        claim((s.counters[key].endsAt == counter.endsAt).and(s.counters[key].amount == counter.amount));
    }

    function anySlice() private returns (uint256 key) {
        uint256[5] memory keys = [budgetKeys[0], budgetKeys[1], budgetKeys[2], 0, 0];
        keys[3] = Budgets.keyOf(Slice.Grant, CHILD) + uint8(Period.Month);
        keys[4] = Budgets.keyOf(Slice.Unlisted, 0) + uint8(Period.Month);
        for (uint256 i; i < keys.length; ++i) {
            if (key == 0 && (i == keys.length - 1 || SVM.createBool("isNoted"))) key = keys[i];
            else delete s.tabCharges[tab][keys[i]];
        }
    }

    function claimNoted(uint256 charged, TabCharge[3] memory noted, uint256 moved) private {
        uint256 usd = usdOf(moved);
        unchecked {
            claim(s.tabs[tab].chargedUsd == uint56(charged + usd));
            for (uint256 i; i < 3; ++i) {
                TabCharge memory note = s.tabCharges[tab][budgetKeys[i]];
                uint256 endsAt = (moved == 0).pick(noted[i].endsAt, s.counters[budgetKeys[i]].endsAt);
                claim(
                    (note.endsAt == endsAt).and(
                        note.usd == uint56((noted[i].endsAt == endsAt).pick(noted[i].usd, 0) + usd)
                    )
                );
            }
        }
    }
}
