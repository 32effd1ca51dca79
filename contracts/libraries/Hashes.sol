// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {MessageHashUtils} from "@openzeppelin/contracts/utils/cryptography/MessageHashUtils.sol";
import {Header, Payment, Trade} from "../types/Intents.sol";

/// @notice EIP-712 hashes of intents, and of the Guard's word on one.
library Hashes {
    bytes32 private constant DOMAIN = keccak256(
        "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"
    );
    bytes32 private constant HEADER = keccak256(
        "Header(uint32 grant,uint32 nonce,uint32 deadline,uint32 mandateVersion,bytes32 evidence)"
    );
    bytes32 private constant PAYOUT = keccak256("Payout(address payee,uint256 amount)");
    bytes32 private constant PAYMENT = keccak256(
        "Payment(Header header,address token,Payout[] payouts)"
        "Header(uint32 grant,uint32 nonce,uint32 deadline,uint32 mandateVersion,bytes32 evidence)"
        "Payout(address payee,uint256 amount)"
    );
    bytes32 private constant TRADE = keccak256(
        "Trade(Header header,bool fromWallet,address tokenIn,address tokenOut,uint256 amountIn,uint256 quotedOut,"
        "uint256 minOut,address router,uint32 gasFloor,bytes routerCall)"
        "Header(uint32 grant,uint32 nonce,uint32 deadline,uint32 mandateVersion,bytes32 evidence)"
    );
    bytes32 private constant GUARD_PASS = keccak256("GuardPass(bytes32 intent,bytes32 rulesHash,uint32 expiresAt)");

    /// @return intent The payment's hash.
    /// @return basket The hash of its payees and amounts alone.
    function ofPayment(Payment calldata payment) internal view returns (bytes32 intent, bytes32 basket) {
        bytes32[] memory payouts = new bytes32[](payment.payouts.length);
        for (uint256 i; i < payouts.length; ++i) payouts[i] = keccak256(abi.encode(PAYOUT, payment.payouts[i]));
        basket = keccak256(abi.encodePacked(payouts));
        intent = typed(keccak256(abi.encode(PAYMENT, ofHeader(payment.header), payment.token, basket)));
    }

    function ofTrade(Trade calldata trade) internal view returns (bytes32) {
        bytes memory pair = abi.encode(TRADE, ofHeader(trade.header), trade.fromWallet, trade.tokenIn, trade.tokenOut);
        bytes memory amounts = abi.encode(trade.amountIn, trade.quotedOut, trade.minOut);
        bytes memory route = abi.encode(trade.router, trade.gasFloor, keccak256(trade.routerCall));
        return typed(keccak256(bytes.concat(pair, amounts, route)));
    }

    function ofGuardPass(bytes32 intent, bytes32 rulesHash, uint32 expiresAt) internal view returns (bytes32) {
        return typed(keccak256(abi.encode(GUARD_PASS, intent, rulesHash, expiresAt)));
    }

    function ofHeader(Header calldata header) private pure returns (bytes32) {
        return keccak256(abi.encode(HEADER, header));
    }

    function typed(bytes32 structHash) private view returns (bytes32) {
        bytes32 domain = keccak256(
            abi.encode(DOMAIN, keccak256("Covenant"), keccak256("1"), block.chainid, address(this))
        );
        return MessageHashUtils.toTypedDataHash(domain, structHash);
    }
}
