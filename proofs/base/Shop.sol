// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Covenant} from "../../contracts/Covenant.sol";
import {ICovenant} from "../../contracts/interfaces/ICovenant.sol";
import {Oracle} from "../../contracts/Oracle.sol";
import {Header, Payment, Payout, TabPayment} from "../../contracts/types/Intents.sol";
import {Classification, GrantTerms, Limits, Listing, Mandate, TokenKind} from "../../contracts/types/Mandate.sol";
import {VM} from "./Cheats.sol";
import {Shipped} from "./Shipped.sol";

/// @notice An honest token of six decimals, which counts what each account has asked of it.
contract CountingToken {
    mapping(address account => uint256) public balanceOf;
    mapping(address account => uint256) public asksBy;
    /// Whom each account has last sent money to.
    mapping(address account => address) public lastPayeeOf;

    function mint(address to, uint256 amount) external {
        balanceOf[to] += amount;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        asksBy[msg.sender] += 1;
        lastPayeeOf[msg.sender] = to;
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
        return true;
    }

    function approve(address, uint256) external returns (bool) {
        asksBy[msg.sender] += 1;
        return true;
    }

    function decimals() external pure returns (uint8) {
        return 6;
    }
}

/// @notice One Covenant at work, set up by its own calls: a stablecoin, a stock at $1, a payee, a router, an agent and
/// an open tab. This contract is its owner and its governor.
abstract contract Shop {
    address internal constant AGENT = address(bytes20("agent"));
    address internal constant PAYEE = address(bytes20("payee"));
    address internal constant ROUTER = address(bytes20("router"));
    uint32 internal constant NOW = 1_800_000_000;

    ICovenant internal covenant;
    address internal vault;
    address internal tab;
    CountingToken internal dollar;
    CountingToken internal stock;

    function setUp() external {
        VM.warp(NOW);
        Shipped.installShared();
        (dollar, stock) = (new CountingToken(), new CountingToken());
        covenant = ICovenant(Shipped.addressOf("Covenant"));
        Shipped.installAt(address(covenant), "Covenant", abi.encode(this, newOracle()), address(this));
        vault = address(Covenant(address(covenant)).vault());
        dollar.mint(vault, 1000e6);

        Classification[] memory kinds = new Classification[](2);
        kinds[0] = Classification(address(dollar), TokenKind.Stablecoin);
        kinds[1] = Classification(address(stock), TokenKind.Stock);
        covenant.classifyTokens(kinds);
        covenant.setMandate(mandateWith(ROUTER));
        covenant.issueGrant(0, GrantTerms(AGENT, 1e9, 1e9, NOW + 1 days, 31, new address[](0), new address[](0)));
        VM.prank(AGENT);
        covenant.fundTab(TabPayment(payment(0), address(0)), "", "");
        tab = dollar.lastPayeeOf(vault);
        VM.assertTrue(dollar.balanceOf(tab) == 5e6);
    }

    function mandateWith(address router) internal view returns (Mandate memory mandate) {
        mandate.limits = Limits(1e9, 1e9, 1e9, 1e9, 100);
        (mandate.expiry, mandate.oracleMaxAge, mandate.payeesPerPayment) = (NOW + 1 days, 1 hours, 1);
        (mandate.tokens, mandate.payees, mandate.routers) = (new Listing[](2), new address[](1), new address[](1));
        mandate.tokens[0] = Listing(address(dollar), 0, 0, 0);
        mandate.tokens[1] = Listing(address(stock), 100, 100, 1e9);
        (mandate.payees[0], mandate.routers[0]) = (PAYEE, router);
    }

    /// @dev Two classifications and the mandate have each raised the version.
    function header(uint32 nonce) internal pure returns (Header memory) {
        return Header(1, nonce, NOW + 1 hours, 3, 0);
    }

    function payment(uint32 nonce) internal view returns (Payment memory made) {
        made = Payment(header(nonce), address(dollar), new Payout[](1));
        made.payouts[0] = Payout(PAYEE, 5e6);
    }

    function newOracle() private returns (address oracle) {
        oracle = Shipped.addressOf("Oracle");
        Shipped.installAt(oracle, "Oracle", abi.encode(address(1)), address(this));
        Oracle.Post[] memory posts = new Oracle.Post[](1);
        posts[0] = Oracle.Post(address(stock), Oracle.Quote(1e18, 1e18, NOW, NOW + 1 hours, 1e18, false));
        VM.prank(address(1));
        Oracle(oracle).post(posts);
    }
}
