// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../contracts/interfaces/ICovenant.sol";
import {TabCode} from "../contracts/libraries/TabCode.sol";
import {Tab} from "../contracts/Tab.sol";
import {Scheme, TabCall} from "../contracts/types/Intents.sol";
import {AnyCovenant} from "./base/AnyCovenant.sol";
import {AnyToken} from "./base/AnyToken.sol";
import {Calls} from "./base/Calls.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Shipped} from "./base/Shipped.sol";
import {Typed} from "./base/Typed.sol";

/// @notice A tab signs for its payee alone, and otherwise sends its money only where its Covenant says.
/// @dev The payee, the token's behaviour and both domains are any. This contract stands for the Covenant, and may
/// answer either way. A signature is a `TabCall` as `abi.encode` writes it.
/// @custom:driver
/// @custom:halmos --default-bytes-lengths 0,65
contract TabKeys {
    address private constant PERMIT2 = 0x000000000022D473030F116dDEE9F6B43aC78BA3;
    bytes32 private constant AUTHORIZATION = keccak256(
        "TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
    );
    bytes32 private constant PERMISSIONS = keccak256("TokenPermissions(address token,uint256 amount)");
    bytes32 private constant EXACT_WITNESS = keccak256("Witness(address to,uint256 validAfter)");
    bytes32 private constant EXACT_PERMIT = keccak256(
        "PermitWitnessTransferFrom(TokenPermissions permitted,address spender,uint256 nonce,uint256 deadline,Witness witness)TokenPermissions(address token,uint256 amount)Witness(address to,uint256 validAfter)"
    );
    bytes32 private constant UPTO_WITNESS = keccak256("Witness(address to,address facilitator,uint256 validAfter)");
    bytes32 private constant UPTO_PERMIT = keccak256(
        "PermitWitnessTransferFrom(TokenPermissions permitted,address spender,uint256 nonce,uint256 deadline,Witness witness)TokenPermissions(address token,uint256 amount)Witness(address to,address facilitator,uint256 validAfter)"
    );

    AnyToken private token;
    address private payee;
    Tab private tab;
    /// The one question to which the Covenant says yes.
    bytes32 private allowed;

    function setUp() external {
        (token, payee) = (new AnyToken(), SVM.createAddress("payee"));
        // Only its domain is read.
        VM.etch(PERMIT2, address(token).code);
        SVM.enableSymbolicStorage(PERMIT2);
        tab = Tab(TabCode.create(Shipped.install("Tab"), address(token), payee));
    }

    function allowsTabCall(address asker, bytes32 digest, TabCall memory call) external view returns (bool) {
        return keccak256(abi.encode(asker, digest, call)) == allowed;
    }

    /// @notice What it signs is a transfer of its token to its payee, whose very fields the Covenant allowed.
    /// @custom:quick
    function check_signature(bytes32 hash, TabCall memory call, bytes32 allowed_) external {
        allowed = allowed_;
        VM.assume(tab.isValidSignature(hash, abi.encode(call)) == 0x1626ba7e);
        assert(hash == transferToPayee(call));
        assert(allowed == keccak256(abi.encode(tab, hash, call)));
    }

    function reach_signature(TabCall memory call) external {
        bytes32 hash = transferToPayee(call);
        allowed = keccak256(abi.encode(tab, hash, call));
        assert(tab.isValidSignature(hash, abi.encode(call)) != 0x1626ba7e);
    }

    /// @custom:quick
    function check_callers(address caller) external {
        VM.assume(caller != address(this));
        bytes memory data = Calls.anyOf("Tab");
        VM.prank(caller, SVM.createAddress("origin"));
        (bool succeeded, bytes memory reply) = address(tab).call(data);
        assert(!succeeded && (reply.length == 0 || bytes4(reply) == Tab.NotCovenant.selector));
    }

    /// @notice For the Covenant it transfers only to the account that `sweep` names, and approves only Permit2.
    function check_asks() external {
        bytes memory data = Calls.anyOf("Tab");
        (bool succeeded, ) = address(tab).call(data);
        VM.assume(succeeded);
        (AnyToken.Ask[] memory sent, AnyToken.Ask[] memory approved) = (token.transfers(), token.approvals());
        for (uint256 i; i < sent.length; ++i) {
            assert(bytes4(data) == Tab.sweep.selector && uint160(sent[i].to) == Calls.word(data, 0));
        }
        for (uint256 i; i < approved.length; ++i) assert(approved[i].to == PERMIT2);
    }

    /// @dev From EIP-3009, and from Permit2 with the witnesses of x402's two proxies.
    function transferToPayee(TabCall memory c) private view returns (bytes32) {
        if (c.scheme == Scheme.Eip3009) {
            bytes memory fields = abi.encode(AUTHORIZATION, tab, payee, c.amount, c.validAfter, c.deadline, c.nonce);
            return Typed.digest(token.DOMAIN_SEPARATOR(), keccak256(fields));
        }
        (bytes32 form, bytes memory witness) = c.scheme == Scheme.Permit2Exact
            ? (EXACT_PERMIT, abi.encode(EXACT_WITNESS, payee, c.validAfter))
            : (UPTO_PERMIT, abi.encode(UPTO_WITNESS, payee, c.facilitator, c.validAfter));
        bytes32 permitted = keccak256(abi.encode(PERMISSIONS, token, c.amount));
        bytes memory permit = abi.encode(form, permitted, c.spender, c.nonce, c.deadline, keccak256(witness));
        return Typed.digest(AnyToken(PERMIT2).DOMAIN_SEPARATOR(), keccak256(permit));
    }
}

/// @custom:halmos --solver-timeout-branching 10s --loop 9 --default-bytes-lengths 65
contract TabSpenders is AnyCovenant {
    /// @notice Permit2 leaves the recipient to the spender, so in any state the Covenant allows only those on the owner's list.
    function check_spenders(address tab, bytes32 digest, TabCall memory call) external {
        VM.assume(call.scheme != Scheme.Eip3009 && s.spenders.length <= 8);
        for (uint256 i; i < s.spenders.length; ++i) VM.assume(s.spenders[i] != call.spender);
        (bool answered, bytes memory reply) = callAs(tab, abi.encodeCall(ICovenant.allowsTabCall, (tab, digest, call)));
        assert(answered && !abi.decode(reply, (bool)));
    }
}
