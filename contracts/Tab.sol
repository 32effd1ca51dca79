// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC1271} from "@openzeppelin/contracts/interfaces/IERC1271.sol";
import {IERC20Permit} from "@openzeppelin/contracts/token/ERC20/extensions/IERC20Permit.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {MessageHashUtils} from "@openzeppelin/contracts/utils/cryptography/MessageHashUtils.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {ICovenant} from "./interfaces/ICovenant.sol";
import {TabCode} from "./libraries/TabCode.sol";
import {Scheme, TabCall} from "./types/Intents.sol";

/// @title Tab
/// @notice Money set aside for one grant to pay one seller by the call. It goes to that payee or back to the Vault.
/// @dev Each tab is a clone of this, with no storage. It signs (ERC-1271) only digests that it has built itself around its
/// own payee and token, so no permit, allowance or other transfer can pass for one.
contract Tab is IERC1271 {
    using SafeERC20 for IERC20;

    address private constant PERMIT2 = 0x000000000022D473030F116dDEE9F6B43aC78BA3;
    bytes32 private constant AUTHORIZATION = keccak256(
        "TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
    );
    bytes32 private constant PERMISSIONS = keccak256("TokenPermissions(address token,uint256 amount)");
    string private constant PERMIT =
        "PermitWitnessTransferFrom(TokenPermissions permitted,address spender,uint256 nonce,uint256 deadline,Witness witness)"
        "TokenPermissions(address token,uint256 amount)";
    bytes private constant EXACT_WITNESS = "Witness(address to,uint256 validAfter)";
    bytes private constant UPTO_WITNESS = "Witness(address to,address facilitator,uint256 validAfter)";

    error NotCovenant();

    /// @notice Permit2 moves nothing without this tab's signature.
    function allowPermit2() external {
        tokenForCovenant().forceApprove(PERMIT2, type(uint256).max);
    }

    /// @return returned What the Vault gained.
    function sweep(address vault) external returns (uint256 returned) {
        IERC20 token = tokenForCovenant();
        uint256 left = token.balanceOf(address(this));
        // slither-disable-next-line incorrect-equality: whatever a stranger adds is swept too
        if (left == 0) return 0;
        uint256 before = token.balanceOf(vault);
        token.safeTransfer(vault, left);
        return Math.min(left, token.balanceOf(vault) - before);
    }

    /// @param signature An ABI-encoded `TabCall`.
    function isValidSignature(bytes32 hash, bytes calldata signature) external view returns (bytes4) {
        TabCall memory call = abi.decode(signature, (TabCall));
        (address covenant, address token, address payee) = TabCode.read(address(this));
        bytes32 digest =
            call.scheme == Scheme.Eip3009 ? ofAuthorization(call, token, payee) : ofPermit(call, token, payee);
        bool isValid = digest == hash && ICovenant(covenant).allowsTabCall(address(this), hash, call);
        return isValid ? IERC1271.isValidSignature.selector : bytes4(0xffffffff);
    }

    function tokenForCovenant() private view returns (IERC20) {
        // slither-disable-next-line unused-return: the payee is not needed
        (address covenant, address token, ) = TabCode.read(address(this));
        require(msg.sender == covenant, NotCovenant());
        return IERC20(token);
    }

    function ofAuthorization(TabCall memory call, address token, address payee) private view returns (bytes32) {
        return
            typed(
                token,
                abi.encode(AUTHORIZATION, this, payee, call.amount, call.validAfter, call.deadline, call.nonce)
            );
    }

    /// @dev Permit2 leaves the recipient to the spender, so the Covenant checks that the owner trusts it to obey the witness.
    function ofPermit(TabCall memory call, address token, address payee) private view returns (bytes32) {
        (bytes memory witnessType, bytes memory witness) = call.scheme == Scheme.Permit2Exact
            ? (EXACT_WITNESS, abi.encode(payee, call.validAfter))
            : (UPTO_WITNESS, abi.encode(payee, call.facilitator, call.validAfter));
        return
            typed(
                PERMIT2,
                abi.encode(
                    keccak256(abi.encodePacked(PERMIT, witnessType)),
                    keccak256(abi.encode(PERMISSIONS, token, call.amount)),
                    call.spender,
                    call.nonce,
                    call.deadline,
                    keccak256(abi.encodePacked(keccak256(witnessType), witness))
                )
            );
    }

    /// @dev The verifier's own domain binds the digest to it and to this chain.
    function typed(address verifier, bytes memory fields) private view returns (bytes32) {
        return MessageHashUtils.toTypedDataHash(IERC20Permit(verifier).DOMAIN_SEPARATOR(), keccak256(fields));
    }
}
