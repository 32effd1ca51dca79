// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Reasons} from "../../libraries/Reasons.sol";
import {deployCode} from "../Vm.t.sol";
import {Handler} from "./Handler.t.sol";

/// @notice The promises of docs/security.md, checked after every step of random histories.
contract InvariantsTest {
    struct FuzzSelector {
        address addr;
        bytes4[] selectors;
    }

    Handler private handler;
    bytes4[] private steps = [
        Handler.pay.selector,
        Handler.payAgain.selector,
        Handler.swap.selector,
        Handler.commit.selector,
        Handler.elapse.selector,
        Handler.govern.selector,
        Handler.delegate.selector,
        Handler.moveFunds.selector,
        Handler.trespass.selector
    ];

    function setUp() external {
        handler = Handler(deployCode("Handler.t.sol:Handler", ""));
        handler.setUp();
    }

    function invariant_1_theBalanceCoversTheBook() external view {
        handler.checkBooks();
    }

    function invariant_2_moneyLeavesOnlyAsDecided() external view {
        requireUnbroken(2);
        handler.checkBalances();
    }

    function invariant_3_anIntentExecutesOnce() external view {
        requireUnbroken(3);
    }

    function invariant_4_noSpendPassesACap() external view {
        requireUnbroken(4);
        handler.checkCharges();
    }

    function invariant_5_aRefusalMovesNothing() external view {
        requireUnbroken(5);
    }

    function invariant_6_thePreviewIsTheDecision() external view {
        requireUnbroken(6);
    }

    function invariant_7_rolesKeepToTheirRows() external view {
        requireUnbroken(7);
        handler.checkVersion();
    }

    function invariant_8_theRecordIsWholeAndTheOwnerCanLeave() external {
        handler.checkRecord();
        handler.checkApprovals();
        handler.withdrawAll();
        requireUnbroken(8);
    }

    function invariant_9_noSpendPassesABudget() external view {
        requireUnbroken(9);
        handler.checkCounters();
    }

    /// @notice A history in which nothing was allowed, denied or held would prove nothing.
    function afterInvariant() external view {
        require(handler.allowed() > 0 && handler.denied() > 0 && handler.held() > 0, "an outcome never came up");
    }

    function test_theStepsReachEveryOutcomeAndEveryCap() external {
        for (uint256 i; i < 500; ++i) {
            bytes4 selector = steps[uint256(keccak256(abi.encode(i))) % steps.length];
            (bool success, ) = address(handler).call(abi.encodeWithSelector(selector));
            require(success, "a step reverted");
        }
        require(handler.allowed() >= 30 && handler.denied() >= 30 && handler.held() >= 10, "an outcome is rare");
        uint32 wanted =
            Reasons.ALREADY_USED |
                Reasons.NOTIONAL_EXCEEDED |
                Reasons.DAILY_NOTIONAL_EXCEEDED |
                Reasons.DAILY_COUNT_EXCEEDED |
                Reasons.BUDGET_EXCEEDED |
                Reasons.DEFICIT |
                Reasons.HOLDS;
        require(handler.reasonsSeen() & wanted == wanted, "a cap was never reached");
        require(handler.overBudget() >= 5, "a budget was rarely reached");
    }

    function targetContracts() external view returns (address[] memory targets) {
        targets = new address[](1);
        targets[0] = address(handler);
    }

    function targetSelectors() external view returns (FuzzSelector[] memory targets) {
        targets = new FuzzSelector[](1);
        targets[0] = FuzzSelector(address(handler), steps);
    }

    function requireUnbroken(uint256 invariant) private view {
        string memory breach = handler.breach(invariant);
        require(bytes(breach).length == 0, breach);
    }
}
