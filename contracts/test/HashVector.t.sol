// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Reasons} from "../libraries/Reasons.sol";
import {Header, Payment, Payout, Trade} from "../types/Intents.sol";
import {GrantTerms, Mandate} from "../types/Mandate.sol";
import {ContractSigner} from "./Mocks.sol";
import {installSharedCode} from "./Shared.t.sol";
import {deployCode, VM} from "./Vm.t.sol";

/// @notice A Covenant at the vector's address and chain gives the hashes that the TypeScript tests assert too.
contract HashVectorTest {
    ICovenant private covenant;

    function setUp() external {
        VM.chainId(number(".domain.chainId"));
        installSharedCode();
        covenant = ICovenant(account(".domain.covenant"));
        address oracle = deployCode("Oracle.sol:Oracle", abi.encode(address(1)));

        // Running the creation code in place puts the contract at a chosen address.
        VM.etch(address(covenant), bytes.concat(VM.getCode("Covenant.sol:Covenant"), abi.encode(this, oracle)));
        (, bytes memory code) = address(covenant).call("");
        VM.etch(address(covenant), code);

        GrantTerms memory terms;
        (terms.key, terms.expiry) = (address(2), type(uint32).max);
        for (uint256 i; i < number(".payment.intent.header.grant"); ++i) covenant.issueGrant(0, terms);
        covenant.enrolWallet(terms.key);
        VM.prank(terms.key, terms.key);
        covenant.acceptEnrolment();
    }

    function test_payment() external view {
        (bytes32 hash, , ) = covenant.previewDecision(payment(), "");
        require(hash == word(".payment.hash"), "another hash");
    }

    function test_trade() external view {
        Trade memory trade;
        trade.header = header(".trade");
        trade.fromWallet = VM.parseJsonBool(vector(), ".trade.intent.fromWallet");
        (trade.tokenIn, trade.tokenOut) = (account(".trade.intent.tokenIn"), account(".trade.intent.tokenOut"));
        (trade.amountIn, trade.quotedOut) = (number(".trade.intent.amountIn"), number(".trade.intent.quotedOut"));
        (trade.minOut, trade.router) = (number(".trade.intent.minOut"), account(".trade.intent.router"));
        trade.gasFloor = uint32(number(".trade.intent.gasFloor"));
        trade.routerCall = VM.parseJsonBytes(vector(), ".trade.intent.routerCall");
        (bytes32 hash, , ) = covenant.previewDecision(trade);
        require(hash == word(".trade.hash"), "another hash");
    }

    function test_guardPass() external {
        uint32 expiresAt = uint32(number(".guardPass.expiresAt"));
        VM.warp(expiresAt - 1);
        ContractSigner guard = ContractSigner(deployCode("Mocks.sol:ContractSigner", abi.encode(0)));
        Mandate memory mandate;
        (mandate.expiry, mandate.oracleMaxAge, mandate.payeesPerPayment) = (expiresAt, 1 minutes, 1);
        (mandate.guard, mandate.guardRules) = (address(guard), word(".guardPass.rulesHash"));
        covenant.setMandate(mandate);

        require(!isPassed(expiresAt), "passed unsigned");
        guard.sign(word(".guardPass.hash"));
        require(isPassed(expiresAt), "another hash");
    }

    function isPassed(uint32 expiresAt) private view returns (bool) {
        (, uint32 reasons, ) = covenant.previewDecision(payment(), abi.encodePacked(expiresAt));
        return reasons & Reasons.GUARD_SIGNATURE_INVALID == 0;
    }

    function payment() private view returns (Payment memory) {
        Payout[] memory payouts = new Payout[](2);
        payouts[0] = Payout(account(".payment.intent.payouts[0].payee"), number(".payment.intent.payouts[0].amount"));
        payouts[1] = Payout(account(".payment.intent.payouts[1].payee"), number(".payment.intent.payouts[1].amount"));
        return Payment(header(".payment"), account(".payment.intent.token"), payouts);
    }

    function header(string memory intent) private view returns (Header memory read) {
        read.grant = uint32(number(string.concat(intent, ".intent.header.grant")));
        read.nonce = uint32(number(string.concat(intent, ".intent.header.nonce")));
        read.deadline = uint32(number(string.concat(intent, ".intent.header.deadline")));
        read.mandateVersion = uint32(number(string.concat(intent, ".intent.header.mandateVersion")));
        read.evidence = word(string.concat(intent, ".intent.header.evidence"));
    }

    function number(string memory key) private view returns (uint256) {
        return VM.parseJsonUint(vector(), key);
    }

    function account(string memory key) private view returns (address) {
        return VM.parseJsonAddress(vector(), key);
    }

    function word(string memory key) private view returns (bytes32) {
        return VM.parseJsonBytes32(vector(), key);
    }

    function vector() private view returns (string memory) {
        return VM.readFile("test/vectors/intent-hash.json");
    }
}
