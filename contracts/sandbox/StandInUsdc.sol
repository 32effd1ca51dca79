// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {MessageHashUtils} from "@openzeppelin/contracts/utils/cryptography/MessageHashUtils.sol";
import {SignatureChecker} from "@openzeppelin/contracts/utils/cryptography/SignatureChecker.sol";
import {StandInToken} from "./StandInToken.sol";

/// @notice A stand-in with EIP-3009 as Circle's USDC has it: random nonces, both forms of signature, and ERC-1271.
contract StandInUsdc is StandInToken {
    bytes32 private constant DOMAIN = keccak256(
        "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"
    );
    bytes32 private constant TRANSFER = keccak256(
        "TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
    );
    bytes32 private constant RECEIVE = keccak256(
        "ReceiveWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
    );
    bytes32 private constant CANCEL = keccak256("CancelAuthorization(address authorizer,bytes32 nonce)");

    mapping(address authorizer => mapping(bytes32 nonce => bool)) public authorizationState;

    event AuthorizationUsed(address indexed authorizer, bytes32 indexed nonce);
    event AuthorizationCanceled(address indexed authorizer, bytes32 indexed nonce);

    error BadAuthorization(string cause);

    function transferWithAuthorization(
        address from,
        address to,
        uint256 value,
        uint256 validAfter,
        uint256 validBefore,
        bytes32 nonce,
        uint8 v,
        bytes32 r,
        bytes32 s
    ) external {
        move(TRANSFER, from, to, value, validAfter, validBefore, nonce, abi.encodePacked(r, s, v));
    }

    function transferWithAuthorization(
        address from,
        address to,
        uint256 value,
        uint256 validAfter,
        uint256 validBefore,
        bytes32 nonce,
        bytes calldata signature
    ) external {
        move(TRANSFER, from, to, value, validAfter, validBefore, nonce, signature);
    }

    function receiveWithAuthorization(
        address from,
        address to,
        uint256 value,
        uint256 validAfter,
        uint256 validBefore,
        bytes32 nonce,
        bytes calldata signature
    ) external {
        require(msg.sender == to, BadAuthorization("the caller is not the payee"));
        move(RECEIVE, from, to, value, validAfter, validBefore, nonce, signature);
    }

    function cancelAuthorization(address authorizer, bytes32 nonce, bytes calldata signature) external {
        use(authorizer, nonce, abi.encode(CANCEL, authorizer, nonce), signature);
        emit AuthorizationCanceled(authorizer, nonce);
    }

    // solhint-disable-next-line func-name-mixedcase
    function DOMAIN_SEPARATOR() public view returns (bytes32) {
        return
            keccak256(abi.encode(DOMAIN, keccak256(bytes(name())), keccak256(bytes(version())), block.chainid, this));
    }

    function name() public pure override returns (string memory) {
        return "USD Coin";
    }

    function version() public pure returns (string memory) {
        return "2";
    }

    function move(
        bytes32 kind,
        address from,
        address to,
        uint256 value,
        uint256 validAfter,
        uint256 validBefore,
        bytes32 nonce,
        bytes memory signature
    ) private {
        require(validAfter < block.timestamp, BadAuthorization("not yet valid"));
        require(block.timestamp < validBefore, BadAuthorization("expired"));
        use(from, nonce, abi.encode(kind, from, to, value, validAfter, validBefore, nonce), signature);
        emit AuthorizationUsed(from, nonce);
        _transfer(from, to, value);
    }

    function use(address authorizer, bytes32 nonce, bytes memory fields, bytes memory signature) private {
        require(!authorizationState[authorizer][nonce], BadAuthorization("used or cancelled"));
        bytes32 digest = MessageHashUtils.toTypedDataHash(DOMAIN_SEPARATOR(), keccak256(fields));
        require(SignatureChecker.isValidSignatureNow(authorizer, digest, signature), BadAuthorization("signature"));
        authorizationState[authorizer][nonce] = true;
    }
}
