// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Oracle} from "../../Oracle.sol";
import {Puppet} from "../../sandbox/Puppet.sol";
import {TrickToken} from "../../sandbox/TrickToken.sol";
import {Classification, Limits, Listing, Mandate, TokenKind} from "../../types/Mandate.sol";
import {Vault} from "../../Vault.sol";
import {installSharedCode, IWholeCovenant} from "../Shared.t.sol";
import {deployCode, VM} from "../Vm.t.sol";

/// @notice A Covenant with every role filled, and a stream of choices. Contracts are deployed from their artifacts, so
/// that the tests do not compile them again.
abstract contract World {
    address internal constant OWNER = address(0xA001);
    address internal constant GOVERNOR = address(0xA002);
    address internal constant GUARDIAN = address(0xA003);
    address internal constant UPDATER = address(0xA004);
    address internal constant WALLET = address(0xA005);
    /// @dev Keys from here on are agents'.
    uint160 internal constant FIRST_AGENT = 0xA006;
    uint256 internal constant AGENTS = 3;
    uint256 internal constant PAYEES = 4;
    uint256 internal constant STOCK = 2;
    uint256 internal constant STOCK_PRICE = 100;
    uint32 internal constant FOREVER = 1_900_000_000;

    IWholeCovenant internal covenant;
    Vault internal vault;
    Oracle internal oracle;
    Puppet internal router;
    /// @dev Stablecoins of 6 and 18 decimals, then a stock of 18.
    TrickToken[3] internal tokens;

    uint32 internal clock = 1_800_000_000;
    uint40 internal height = 1;
    uint256 internal entropy;

    function deploy() internal {
        oracle = Oracle(deployCode("Oracle.sol:Oracle", abi.encode(UPDATER)));
        installSharedCode();
        covenant = IWholeCovenant(deployCode("Covenant.sol:Covenant", abi.encode(OWNER, oracle)));
        vault = Vault(covenant.vault());
        router = Puppet(deployCode("Puppet.sol:Puppet", ""));

        Classification[] memory kinds = new Classification[](tokens.length);
        for (uint256 i; i < tokens.length; ++i) {
            tokens[i] = TrickToken(address(uint160(0xC000 + i)));
            VM.etch(address(tokens[i]), deployCode("TrickToken.sol:TrickToken", "").code);
            tokens[i].initialize(address(this), "TEST", i == 0 ? 6 : 18);
            tokens[i].mint(address(router), 1e36);
            tokens[i].mint(WALLET, unitsOf(i, 1000e6));
            kinds[i] = Classification(address(tokens[i]), i == STOCK ? TokenKind.Stock : TokenKind.Stablecoin);
        }
        send(OWNER, abi.encodeCall(covenant.classifyTokens, (kinds)));
        send(OWNER, abi.encodeCall(covenant.setGuardian, (GUARDIAN)));
        send(OWNER, abi.encodeCall(covenant.proposeGovernor, (GOVERNOR)));
        send(GOVERNOR, abi.encodeCall(covenant.acceptGovernor, ()));
        send(OWNER, abi.encodeCall(covenant.enrolWallet, (WALLET)));
        send(WALLET, abi.encodeCall(covenant.acceptEnrolment, ()));
    }

    function send(address sender, bytes memory data) internal {
        require(attempt(sender, address(covenant), data), "a rightful call reverted");
    }

    function attempt(address sender, address target, bytes memory data) internal returns (bool success) {
        VM.prank(sender, sender);
        (success, ) = target.call(data);
    }

    function postPrice() internal {
        Oracle.Post[] memory posts = new Oracle.Post[](1);
        uint96 price = uint96(STOCK_PRICE * 1e18);
        posts[0] = Oracle.Post(address(tokens[STOCK]), Oracle.Quote(price, price, clock, FOREVER, 1e18, false));
        VM.prank(UPDATER, UPDATER);
        oracle.post(posts);
    }

    /// @notice The next choice, under `bound`.
    function pick(uint256 bound) internal returns (uint256) {
        entropy = uint256(keccak256(abi.encode(entropy)));
        return entropy % bound;
    }

    function oneIn(uint256 odds) internal returns (bool) {
        return pick(odds) == 0;
    }

    function mandateWith(Limits memory limits) internal view returns (Mandate memory mandate) {
        (mandate.limits, mandate.expiry, mandate.payeesPerPayment) = (limits, FOREVER, 3);
        (mandate.repeatWindow, mandate.oracleMaxAge) = (1 hours, 15 minutes);
        mandate.tokens = new Listing[](tokens.length);
        for (uint256 i; i < tokens.length; ++i) mandate.tokens[i] = Listing(address(tokens[i]), 100, 100, 1e12);
        mandate.payees = new address[](PAYEES);
        for (uint256 i; i < PAYEES; ++i) mandate.payees[i] = payee(i);
        mandate.routers = new address[](1);
        mandate.routers[0] = address(router);
    }

    /// @dev `payee(PAYEES)` is not listed.
    function payee(uint256 index) internal pure returns (address) {
        return address(uint160(0xB000 + index));
    }

    /// @notice The base units that `usd` micro-dollars buy.
    function unitsOf(uint256 token, uint256 usd) internal pure returns (uint256) {
        return token == 0 ? usd : (usd * 1e12) / (token == STOCK ? STOCK_PRICE : 1);
    }

    function usdOf(uint256 token, uint256 amount) internal pure returns (uint256) {
        return (amount + unitsOf(token, 1) - 1) / unitsOf(token, 1);
    }
}
