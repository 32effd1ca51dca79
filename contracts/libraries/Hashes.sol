// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {MessageHashUtils} from "@openzeppelin/contracts/utils/cryptography/MessageHashUtils.sol";
import {Approval, Header, Payout, Rejection, Trade} from "../types/Intents.sol";
import {Words} from "./Words.sol";
import {Cursor, Writer} from "./Writer.sol";

/// @notice EIP-712 hashes of intents, and of what others sign about one.
library Hashes {
    bytes32 private constant DOMAIN = keccak256(
        "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"
    );
    uint256 private constant NAME = uint256(keccak256("Covenant"));
    uint256 private constant VERSION = uint256(keccak256("1"));
    bytes32 private constant HEADER = keccak256(
        "Header(uint32 grant,uint32 nonce,uint32 deadline,uint32 mandateVersion,bytes32 evidence)"
    );
    bytes32 private constant PAYOUT = keccak256("Payout(address payee,uint256 amount)");
    bytes32 private constant PAYMENT = keccak256(
        "Payment(Header header,address token,Payout[] payouts)"
        "Header(uint32 grant,uint32 nonce,uint32 deadline,uint32 mandateVersion,bytes32 evidence)"
        "Payout(address payee,uint256 amount)"
    );
    bytes32 private constant REFERENCED_PAYMENT = keccak256(
        "ReferencedPayment(Payment payment,string ref,string memo)"
        "Header(uint32 grant,uint32 nonce,uint32 deadline,uint32 mandateVersion,bytes32 evidence)"
        "Payment(Header header,address token,Payout[] payouts)"
        "Payout(address payee,uint256 amount)"
    );
    bytes32 private constant TAB_PAYMENT = keccak256(
        "TabPayment(Payment payment,address tab)"
        "Header(uint32 grant,uint32 nonce,uint32 deadline,uint32 mandateVersion,bytes32 evidence)"
        "Payment(Header header,address token,Payout[] payouts)"
        "Payout(address payee,uint256 amount)"
    );
    bytes32 private constant TRADE = keccak256(
        "Trade(Header header,bool fromWallet,address tokenIn,address tokenOut,uint256 amountIn,uint256 quotedOut,"
        "uint256 minOut,address router,uint32 gasFloor,bytes routerCall)"
        "Header(uint32 grant,uint32 nonce,uint32 deadline,uint32 mandateVersion,bytes32 evidence)"
    );
    bytes32 private constant GUARD_PASS = keccak256("GuardPass(bytes32 intent,bytes32 rulesHash,uint32 expiresAt)");
    bytes32 private constant APPROVAL = keccak256(
        "Approval(bytes32 intent,address by,uint32 until,uint8 repeats,uint32 turn,uint32 mandateVersion,uint16 roster)"
    );
    bytes32 private constant REJECTION = keccak256("Rejection(bytes32 intent,address by,string note,uint32 turn)");
    bytes32 private constant TAB_CALL = keccak256("TabCall(address tab,bytes32 digest)");

    /// @return payment The hash of the struct, which is not yet `typed`.
    /// @return basket The hash of its payees and amounts alone.
    function ofPayment(
        Header memory header,
        address token,
        Payout[] calldata payouts
    ) internal pure returns (bytes32 payment, bytes32 basket) {
        (bytes memory hashes, Cursor cursor) = Writer.start(32 * payouts.length);
        for (uint256 i; i < payouts.length; ++i) {
            Payout calldata payout = payouts[i];
            cursor = cursor.put(Words.hash(PAYOUT, uint160(payout.payee), payout.amount));
        }
        basket = keccak256(cursor.finish(hashes));
        payment = Words.hash(PAYMENT, uint256(ofHeader(header)), uint160(token), uint256(basket));
    }

    function ofReferencedPayment(
        bytes32 payment,
        bytes calldata ref,
        bytes calldata memo
    ) internal view returns (bytes32) {
        return typed(keccak256(abi.encode(REFERENCED_PAYMENT, payment, keccak256(ref), keccak256(memo))));
    }

    function ofTabPayment(bytes32 payment, address tab) internal view returns (bytes32) {
        return typed(Words.hash(TAB_PAYMENT, uint256(payment), uint160(tab)));
    }

    /// @dev A Permit2 digest does not say whose money it moves, so the agent signs for the tab too.
    function ofTabCall(address tab, bytes32 digest) internal view returns (bytes32) {
        return typed(Words.hash(TAB_CALL, uint160(tab), uint256(digest)));
    }

    function ofApproval(Approval calldata a, uint32 version, uint16 roster) internal view returns (bytes32) {
        return typed(keccak256(abi.encode(APPROVAL, a.intent, a.by, a.until, a.repeats, a.turn, version, roster)));
    }

    function ofRejection(Rejection calldata r) internal view returns (bytes32) {
        return typed(keccak256(abi.encode(REJECTION, r.intent, r.by, keccak256(bytes(r.note)), r.turn)));
    }

    function ofTrade(Trade memory trade) internal view returns (bytes32) {
        (bytes memory words, Cursor cursor) = Writer.start(32 * 11);
        cursor = cursor.put(TRADE).put(ofHeader(trade.header)).put(256, trade.fromWallet ? 1 : 0);
        cursor = cursor.put(256, uint160(trade.tokenIn)).put(256, uint160(trade.tokenOut));
        cursor = cursor.put(256, trade.amountIn).put(256, trade.quotedOut).put(256, trade.minOut);
        cursor = cursor.put(256, uint160(trade.router)).put(256, trade.gasFloor).put(keccak256(trade.routerCall));
        return typed(keccak256(cursor.finish(words)));
    }

    function ofGuardPass(bytes32 intent, bytes32 rulesHash, uint32 expiresAt) internal view returns (bytes32) {
        return typed(keccak256(abi.encode(GUARD_PASS, intent, rulesHash, expiresAt)));
    }

    function ofHeader(Header memory header) private pure returns (bytes32) {
        return
            Words.hash(
                HEADER,
                header.grant,
                header.nonce,
                header.deadline,
                header.mandateVersion,
                uint256(header.evidence)
            );
    }

    function typed(bytes32 structHash) internal view returns (bytes32) {
        bytes32 domain = Words.hash(DOMAIN, NAME, VERSION, block.chainid, uint160(address(this)));
        return MessageHashUtils.toTypedDataHash(domain, structHash);
    }
}
