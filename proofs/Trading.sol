// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../contracts/interfaces/ICovenant.sol";
import {Bounds} from "../contracts/libraries/Bounds.sol";
import {Hashes} from "../contracts/libraries/Hashes.sol";
import {Oracle} from "../contracts/Oracle.sol";
import {Slice} from "../contracts/types/Conditions.sol";
import {Trade} from "../contracts/types/Intents.sol";
import {TokenKind} from "../contracts/types/Mandate.sol";
import {Commits, Feed, Token} from "../contracts/types/State.sol";
import {Branchless} from "./base/Branchless.sol";
import {SVM} from "./base/Cheats.sol";
import {PlainToken} from "./base/PlainToken.sol";
import {Shipped} from "./base/Shipped.sol";
import {Spending} from "./base/Spending.sol";

/// @notice A trade of $100 goes ahead only if it keeps every rule, and is then charged for all that the router took.
/// @dev This contract is the router too.
/// @custom:halmos --loop 16 --solver-timeout-branching 20ms
/// @custom:driver
contract Trading is Spending {
    using Branchless for bool;

    PlainToken private constant STOCK = PlainToken(address(bytes20("stock")));
    uint96 private constant PRICE = 200e18;
    uint256 private constant DOLLARS = 100;
    uint256 private constant SHARES = 0.5e18;

    uint256 private taken;

    function setUp() public override {
        super.setUp();
        fund(STOCK);
        s.tokens[address(STOCK)] = Token(TokenKind.Stock, 18, 2, true, false, 100, 100, Bounds.USD, MONTHLY);
        openBudget(2, Slice.Stock, uint160(address(STOCK)));
        (s.isRouter[address(this)], s.roles.wallet) = (true, address(0));

        address oracle = Shipped.addressOf("Oracle");
        Shipped.installAt(oracle, "Oracle", abi.encode(this), address(this));
        Oracle.Post[] memory posts = new Oracle.Post[](1);
        posts[0] = Oracle.Post(address(STOCK), Oracle.Quote(PRICE, PRICE, uint32(block.timestamp), NEVER, 1e18, false));
        Oracle(oracle).post(posts);
        s.feed = Feed(oracle, 0);
    }

    function check_buy() external proves {
        taken = SVM.createUint(64, "taken");
        (Case memory c, uint256 reasons) = trade(false, DOLLAR, DOLLARS, STOCK, SHARES);
        uint256 moved = leftVault(DOLLAR);
        claim(moved <= DOLLARS);
        claimAccounted(c, reasons, moved != 0, usdOf(moved));
    }

    /// @dev A stock's budget does not count sales, so the third budget is the grant's own.
    function check_sell() external proves {
        s.grants[CHILD].periods = MONTHLY;
        openBudget(2, Slice.Grant, CHILD);
        // Worth a hair over $80, which must round up.
        taken = 0.4e18 + 1;
        (Case memory c, uint256 reasons) = trade(false, STOCK, SHARES, DOLLAR, DOLLARS);
        uint256 moved = leftVault(STOCK);
        claim((moved == 0).or(moved == taken));
        claimAccounted(c, reasons, moved != 0, (moved != 0).pick(80e6 + 1, 0));
    }

    function check_commit() external proves {
        Commits storage commits = s.commits[AGENT];
        (commits.enrolled, commits.cancelledUntil, commits.expiresAt) = (true, 0, 0);
        (commits.number, commits.stockPlace) = (0, 0);
        DOLLAR.set(AGENT, DOLLARS);
        (Case memory c, uint256 reasons) = trade(true, DOLLAR, DOLLARS, STOCK, SHARES);
        claim((leftVault(DOLLAR) == 0).and(commits.number == (reasons == 0).count()));
        claimAccounted(c, reasons, reasons == 0, (reasons == 0).pick(usdOf(DOLLARS), 0));
    }

    function swap(PlainToken tokenIn, PlainToken tokenOut, uint256 given) external {
        tokenIn.move(msg.sender, address(this), taken);
        tokenOut.set(address(this), given);
        tokenOut.transfer(msg.sender, given);
    }

    function time() internal pure override returns (uint256) {
        return SOME_TIME;
    }

    function trade(
        bool fromWallet,
        PlainToken tokenIn,
        uint256 amountIn,
        PlainToken tokenOut,
        uint256 amountOut
    ) private returns (Case memory c, uint256 reasons) {
        Trade memory intent;
        (intent.header, intent.fromWallet) = (anyHeader(), fromWallet);
        (intent.tokenIn, intent.amountIn) = (address(tokenIn), amountIn);
        (intent.tokenOut, intent.quotedOut, intent.minOut) = (address(tokenOut), amountOut, amountOut);
        (intent.router, intent.routerCall) = (address(this), abi.encodeCall(this.swap, (tokenIn, tokenOut, amountOut)));
        c = anyCase(Hashes.ofTrade(intent), intent.header, usdOf(DOLLARS));
        reasons = send(AGENT, abi.encodeCall(ICovenant.trade, (intent, "")));
    }
}
